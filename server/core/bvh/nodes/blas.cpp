#include "core/bvh/nodes/blas.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/bvh/nodes/build.h"

namespace hitscan {
namespace {

/// A ray that meets fewer leaves than this gains less from oriented boxes than a change of frame
/// costs it.
constexpr double least_overlap_to_rotate = 6;

/// By how much a rotation must shrink the area of a subtree's box.
constexpr double least_gain_to_rotate = 4;

/// By how much refitting may raise the SAH cost.
constexpr double most_cost_growth = 1.5;

BlasFrame root_frame_of(const Triangles& triangles, const Box& bounds) {
  const auto corner_of = [&](std::size_t number) { return triangles.at(number).a; };
  return {Frame::around(bounds, triangles.count, corner_of), std::nullopt};
}

Matrix3 rotation_along_middle(const Triangles& triangles) {
  return BlasFrame::rotation_along(triangles.at(triangles.count / 2));
}

/// Whether a rotation about the origin of `frame` shrinks the triangles' box there enough.
bool gains_by_rotation(const Triangles& triangles, const BlasFrame& frame, const Box& box) {
  const BlasFrame rotated{frame.unrotated, rotation_along_middle(triangles)};
  Box oriented;
  // A few from all over rule most subtrees out at once.
  for (const std::size_t stride : {triangles.count / 8, std::size_t{1}}) {
    for (std::size_t i = 0; i < triangles.count; i += stride) {
      oriented = join(oriented, bounds_of(rotated.to_frame(triangles.at(i))));
    }
    if (least_gain_to_rotate * Frame::padded(oriented).half_area() > box.half_area()) return false;
  }
  return true;
}

}  // namespace

class Blas::Builder {
 public:
  Builder(Blas& blas, const Triangles& triangles, const CancellationCheck& check_cancelled)
      : blas_(blas), triangles_(triangles), check_cancelled_(check_cancelled) {}

  /// Adds a subtree over some triangles, or with none given, over all.
  NodeRef add(std::span<const std::uint32_t> numbers, const BlasFrame& frame) {
    const auto number_of = [&](std::size_t item) {
      return numbers.empty() ? static_cast<std::uint32_t>(item) : numbers[item];
    };
    const auto box_of = [&](std::size_t item) {
      return Frame::padded(bounds_of(frame.to_frame(triangles_.at(number_of(item)))));
    };
    // By where the items of each oversized leaf begin.
    std::map<const std::uint32_t*, BlasFrame> own_frames;
    const auto needs_own_frame = [&](const BvhBuild::Subtree& subtree) {
      const auto at = [&](std::size_t i) { return triangles_.at(number_of(subtree.items[i])); };
      const Triangles some{subtree.items.size(), at};
      const bool rotates =
          subtree.overlap >= least_overlap_to_rotate && gains_by_rotation(some, frame, subtree.box);
      if (!rotates && !subtree.exceeds_float_precision()) return false;
      own_frames.emplace(
          subtree.items.data(),
          BlasFrame::around(some, rotates ? rotation_along_middle(some) : frame.rotation));
      return true;
    };
    BvhBuild build(numbers.empty() ? triangles_.count : numbers.size(), box_of, needs_own_frame,
                   check_cancelled_);
    std::ranges::transform(build.items, build.items.begin(), number_of);

    const std::size_t first_node = blas_.nodes_.size();
    const std::size_t first_leaf = blas_.leaves_.size();
    const std::size_t frame_number = blas_.frames_.size();
    blas_.frames_.push_back(frame);
    add_leaves(build, frame);
    blas_.nodes_.insert(blas_.nodes_.end(), build.nodes.begin(), build.nodes.end());

    const auto link = [&](NodeRef ref) {
      if (ref.kind() == RefKind::blas_node) return NodeRef(ref.kind(), first_node + ref.index());
      if (ref.kind() != RefKind::leaf) return ref;
      const std::span items = build.items_of(ref);
      if (items.size() <= bvh_width) return NodeRef(ref.kind(), first_leaf + ref.index());
      return add(items, own_frames.at(items.data()));
    };
    for (std::size_t i = 0; i < build.nodes.size(); ++i) {
      Node& node = build.nodes[i];
      std::ranges::transform(node.children, node.children.begin(), link);
      blas_.nodes_[first_node + i].children = node.children;
      blas_.nodes_[first_node + i].frame_number = frame_number;
    }
    return link(build.root);
  }

  [[nodiscard]] std::uint32_t height_of(NodeRef ref) const {
    std::uint32_t below = 0;
    if (ref.kind() == RefKind::blas_node) {
      for (const NodeRef child : blas_.nodes_[ref.index()].children) {
        below = std::max(below, height_of(child));
      }
    }
    return below + 1;
  }

 private:
  /// The place of an oversized leaf stays empty.
  void add_leaves(const BvhBuild& build, const BlasFrame& frame) {
    const std::size_t first = blas_.leaves_.size();
    blas_.leaves_.resize(first + build.leaves.size());
    blas_.leaf_ends_.push_back(blas_.leaves_.size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, build.leaves.size(), 1024),
        [&](const auto& range) {
          check_cancelled_();
          for (std::size_t i = range.begin(); i < range.end(); ++i) {
            const std::span numbers = build.items_of(NodeRef(RefKind::leaf, i));
            if (numbers.size() > bvh_width) continue;
            std::array<Triangle, bvh_width> inside;
            std::ranges::transform(numbers, inside.begin(), [&](std::uint32_t number) {
              return frame.to_frame(triangles_.at(number));
            });
            blas_.leaves_[first + i].fill(std::span(inside).first(numbers.size()), numbers);
          }
        },
        tbb::simple_partitioner());
  }

  Blas& blas_;
  const Triangles& triangles_;
  const CancellationCheck& check_cancelled_;
};

Blas::Blas(const Triangles& triangles, const Box& bounds,
           const CancellationCheck& check_cancelled) {
  Builder builder(*this, triangles, check_cancelled);
  root_ = builder.add({}, root_frame_of(triangles, bounds));
  height_ = builder.height_of(root_);
  nodes_.shrink_to_fit();
  leaves_.shrink_to_fit();
  if (has_one_frame()) cost_as_built_ = sah_cost();
}

double Blas::sah_cost() const {
  double area = 0;
  for (const Node& node : nodes_) {
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (node.boxes.has(slot)) area += node.boxes[slot].half_area();
    }
  }
  return 1 + area / open(root_).boxes.bounds().half_area();
}

std::unique_ptr<Blas> Blas::refitted(const Triangles& triangles, const Box& bounds,
                                     const CancellationCheck& check_cancelled) const {
  if (!has_one_frame()) return nullptr;
  std::unique_ptr<Blas> blas(new Blas);
  const Frame frame = blas->frames_.emplace_back(root_frame_of(triangles, bounds)).unrotated;
  blas->root_ = root_;
  blas->height_ = height_;
  blas->cost_as_built_ = cost_as_built_;
  blas->leaf_ends_ = leaf_ends_;
  blas->leaves_.resize(leaves_.size());
  blas->nodes_.resize(nodes_.size());

  std::vector<Box> leaf_boxes(leaves_.size());
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, leaves_.size(), 1024),
      [&](const auto& range) {
        check_cancelled();
        for (std::size_t i = range.begin(); i < range.end(); ++i) {
          const std::span numbers = std::span(leaves_[i].numbers).first(leaves_[i].size());
          std::array<Triangle, bvh_width> inside;
          for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
            const auto [a, b, c] = triangles.at(numbers[slot]);
            inside[slot] = {frame.to_frame(a), frame.to_frame(b), frame.to_frame(c)};
          }
          leaf_boxes[i] = blas->leaves_[i].fill(std::span(inside).first(numbers.size()), numbers);
        }
      },
      tbb::simple_partitioner());

  // Each node comes before those below it.
  for (std::size_t i = nodes_.size(); i-- > 0;) {
    Node& node = blas->nodes_[i] = nodes_[i];
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      const NodeRef child = node.children[slot];
      if (child.kind() == RefKind::leaf) node.boxes.set(slot, leaf_boxes[child.index()]);
      if (child.kind() == RefKind::blas_node)
        node.boxes.set(slot, blas->nodes_[child.index()].boxes.bounds());
    }
    node.orders = ChildOrders(node.boxes);
  }
  return blas->sah_cost() <= most_cost_growth * cost_as_built_ ? std::move(blas) : nullptr;
}

Box Blas::bounds_under(const Transform& transform) const {
  const Matrix3& linear = transform.linear();
  const Matrix3 spread{magnitudes(linear[0]), magnitudes(linear[1]), magnitudes(linear[2])};
  Box image;
  const auto add = [&](const Box& box) {
    const Vec3 center = linear * box.center();
    const Vec3 half = spread * ((box.max - box.min) * 0.5);
    image = join(image, {center - half, center + half});
  };
  const Node top = open(root_);
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!top.boxes.has(slot)) continue;
    const NodeRef child = top.children[slot];
    if (child.kind() != RefKind::blas_node || frame_number_of(child) != 0) {
      add(top.boxes[slot]);
      continue;
    }
    const ChildBoxes& below = nodes_[child.index()].boxes;
    for (std::size_t i = 0; i < bvh_width; ++i) {
      if (below.has(i)) add(below[i]);
    }
  }

  // The boxes' own margins cover the rounding so far, and this one that of the frame's origin.
  const auto& [origin, scale] = frames_[0].unrotated;
  const Frame placed{linear * origin + transform.translation(), scale};
  const double size = largest(spread * magnitudes(origin) + magnitudes(placed.origin));
  return grown(placed.from_frame(image), 32 * unit_roundoff * size + 0x1p-1000);
}

}  // namespace hitscan
