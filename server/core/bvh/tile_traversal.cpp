#include "core/bvh/ray_traversal.h"

#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "core/bvh/nodes/blas.h"
#include "core/bvh/nodes/tlas_node.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/bvh/tile_traversal.cpp"
#include <hwy/foreach_target.h>  // Includes this file again, for each instruction set.
#include <hwy/highway.h>

#include "core/bvh/nodes/rasterizer-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {
namespace {

/// Descends both levels front to back, culls what is hidden or covers no pixel's centre, and
/// rasterises the rest. Where there is far more geometry than pixels, it defers them instead.
template <bool HasOneOrigin>
class TileTraversal {
 public:
  TileTraversal(const RayTile& tile, const Filter& filter, DepthBuffer& buffer)
      : tile_(tile), filter_(filter), buffer_(buffer), rasterizer_(buffer, filter) {}

  /// False if it has given up.
  [[nodiscard]] bool run(const Tlas& tlas) {
    mask_test_ = filter_.mask_test(tlas.group_bits());
    visit(tlas.root());
    return !has_given_up();
  }

 private:
  /// In vectors of rays tested. The most is about what the tile's rays cost as a stream.
  static constexpr std::size_t node_cost = 6;
  static constexpr std::size_t max_cost_of_pixel = 24;

  /// Below these a subtree costs more to rasterise than its pixels do as a stream.
  static constexpr double least_node_area = 4;
  static constexpr double least_triangle_area = 1.0 / 6;

  /// A triangle that waits for its corners to come from memory.
  struct Queued {
    Footprint footprint;
    std::uint32_t number;
  };

  [[nodiscard]] bool has_given_up() const {
    return node_cost * node_count_ + rasterizer_.test_count() > max_cost_;
  }

  /// Calls `visit` for the slots that may show, nearest first.
  template <class Visit>
  HWY_INLINE void for_each_visible(const Footprints& footprints, std::uint32_t order,
                                   const Visit& visit) {
    ++node_count_;
    std::uint32_t slots = 0;
    std::size_t count = 0;
    for (std::size_t rank = 0; rank < bvh_width; ++rank) {
      const std::size_t slot = slot_at(order, rank);
      const std::uint32_t is_met = footprints.met >> slot & 1;
      slots =
          slots << (ChildOrders::slot_bits * is_met) | (static_cast<std::uint32_t>(slot) & -is_met);
      count += is_met;
    }
    for (std::size_t i = 0; i < count && !has_given_up(); ++i) {
      const std::size_t slot = slot_at(slots, i);
      if (!buffer_.hides(footprints[slot])) visit(slot);
    }
  }

  void visit(const TlasNode& node) {
    if (!mask_test_.passes_all() && !mask_test_.passes(node.totals().mask)) return;
    if (std::exchange(tlas_frame_, node.node().frame_number) != node.node().frame_number) {
      tlas_projection_.aim(tile_, filter_.clip_planes, Transform(), node.totals().frame);
    }
    Footprints footprints;
    tlas_projection_.project(node.node().boxes, footprints);
    for (std::uint32_t rest = footprints.met; rest != 0; rest &= rest - 1) {
      const int slot = std::countr_zero(rest);
      if (node.holds_instance(slot)) {
        prefetch<2>(&node.instance_at(slot));
      } else {
        prefetch<4>(&node.node_at(slot).node());
      }
    }
    const std::uint32_t order = node.node().orders[tlas_projection_.octant()];
    for_each_visible(footprints, order, [&](std::size_t slot) HWY_ATTR {
      if (node.holds_instance(slot)) {
        visit(node.instance_at(slot), footprints[slot], footprints.areas[slot]);
      } else if (footprints.areas[slot] < least_node_area) {
        buffer_.defer(footprints[slot]);
      } else {
        visit(node.node_at(slot));
      }
    });
  }

  void visit(const Instance& instance, const Footprint& footprint, double area) {
    if (!filter_.can_stop_rays(instance)) return;
    rasterizer_.begin(instance, footprint.rect);
    mesh_ = instance.mesh();
    if (mesh_ == nullptr) return rasterizer_.draw_solid(footprint);
    const auto triangle_count = static_cast<double>(mesh_->arrays().primitive_count());
    if (area < least_triangle_area * triangle_count) return buffer_.defer(footprint);

    transform_ = &instance.transform();
    const Blas& blas = mesh_->blas();
    aim_at(blas.frame(0));
    if (blas.root().kind() == RefKind::leaf) {
      visit(blas.leaves()[blas.root().index()]);
    } else {
      visit(blas, blas.nodes()[blas.root().index()]);
    }
    draw_queue();
  }

  void aim_at(const BlasFrame& frame) {
    blas_projection_.aim(tile_, filter_.clip_planes, *transform_, frame.unrotated);
  }

  void visit(const Blas& blas, const Node& node) {
    Footprints footprints;
    blas_projection_.project(node.boxes, footprints);
    for (std::uint32_t rest = footprints.met; rest != 0; rest &= rest - 1) {
      prefetch<4>(blas.address_of(node.children[std::countr_zero(rest)]));
    }
    const std::uint32_t order = node.orders[blas_projection_.octant()];
    for_each_visible(footprints, order, [&](std::size_t slot) HWY_ATTR {
      const NodeRef child = node.children[slot];
      if (child.kind() == RefKind::leaf) {
        visit(blas.leaves()[child.index()]);
        return;
      }
      const Node& below = blas.nodes()[child.index()];
      // The footprints of slivers overlap as their boxes do, so those are left to rays too.
      if (footprints.areas[slot] < least_node_area || blas.frame(below.frame_number).rotation) {
        buffer_.defer(footprints[slot]);
      } else if (below.frame_number == node.frame_number) {
        visit(blas, below);
      } else {
        aim_at(blas.frame(below.frame_number));
        visit(blas, below);
        aim_at(blas.frame(node.frame_number));
      }
    });
  }

  HWY_INLINE void visit(const Leaf& leaf) {
    ++node_count_;
    Footprints footprints;
    blas_projection_.project(leaf, footprints);
    const char* const triangles = mesh_->triangle_array();
    for (std::uint32_t rest = footprints.met; rest != 0; rest &= rest - 1) {
      const int slot = std::countr_zero(rest);
      prefetch<1>(triangles + sizeof(TriangleCorners) * leaf.numbers[slot]);
      queue_[queue_size_++] = {footprints[slot], leaf.numbers[slot]};
      queued_area_ += footprints.areas[slot];
    }
    // Large triangles are drawn at once, since they hide much.
    if (queue_size_ + bvh_width > queue_.size() || !(queued_area_ < 512)) draw_queue();
  }

  HWY_NOINLINE void draw_queue() {
    const std::span queued(queue_.data(), std::exchange(queue_size_, 0));
    queued_area_ = 0;
    for (const Queued& triangle : queued) mesh_->prefetch_positions(triangle.number);
    for (const auto& [footprint, number] : queued) rasterizer_.draw_triangle(number, footprint);
  }

  const RayTile& tile_;
  const Filter& filter_;
  MaskTest mask_test_;
  DepthBuffer& buffer_;
  std::size_t node_count_ = 0;
  std::size_t max_cost_ = max_cost_of_pixel * (tile_.width * tile_.height + 16);

  std::uint64_t tlas_frame_ = 0;
  FrameProjection tlas_projection_;

  // In one instance of a mesh.
  const Mesh* mesh_ = nullptr;
  const Transform* transform_ = nullptr;
  FrameProjection blas_projection_;
  std::array<Queued, 32> queue_;
  std::size_t queue_size_ = 0;
  double queued_area_ = 0;

  Rasterizer<HasOneOrigin> rasterizer_;
};

}  // namespace

/// Returns whether any pixel is deferred.
bool rasterize(const Tlas& tlas, const Filter& filter, const RayTile& tile, TileHits& hits) {
  DepthBuffer buffer(tile, filter, hits);
  const bool is_done = tile.projection &&
                       (tile.has_one_origin ? TileTraversal<true>(tile, filter, buffer).run(tlas)
                                            : TileTraversal<false>(tile, filter, buffer).run(tlas));
  if (!is_done) {
    buffer.defer(
        {{0, static_cast<int>(tile.width) - 1, 0, static_cast<int>(tile.height) - 1}, -infinity});
  }
  return buffer.has_deferred();
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hitscan {

HWY_EXPORT(rasterize);

void traverse_tile(const Tlas& tlas, const Filter& filter, const RayTile& tile, TileHits& hits,
                   const CancellationCheck& check_cancelled) {
  hits.candidates.clear();
  if (tlas.is_empty()) return;
  if (!HWY_DYNAMIC_DISPATCH(rasterize)(tlas, filter, tile, hits)) return;

  const RayGrid& rays = tile.rays();
  std::vector<std::size_t> pixels;
  for (std::size_t row = 0; row < tile.height; ++row) {
    for (std::size_t column = 0; column < tile.width; ++column) {
      const std::size_t pixel = RayGrid::index_of(column, row);
      if (hits.numbers[pixel] == TileHits::deferred) pixels.push_back(pixel);
    }
  }
  const auto read = [&](std::size_t first, std::span<Ray> some) {
    for (Ray& ray : some) ray = rays.ray_at(pixels[first++]);
  };
  const auto finish = [&](std::size_t i, const RayQuery<Nearest>& query) {
    const HitCandidate& hit = query.collector().result();
    hits.numbers[pixels[i]] = hit.instance != nullptr ? hits.add(hit) : 0;
    hits.ts[pixels[i]] = hit.crossing.t;
  };
  traverse_stream(tlas, filter, RayStream<Nearest>{0, pixels.size(), read, Nearest(), finish},
                  check_cancelled);
}

}  // namespace hitscan
#endif
