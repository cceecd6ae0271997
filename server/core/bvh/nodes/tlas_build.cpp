#include "core/bvh/nodes/tlas_build.h"

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/bvh/nodes/build.h"

namespace hitscan {
namespace {

using Instances = std::vector<const Instance*>;

/// Turns the builder's nodes into drafts.
struct Converter {
  /// Children of one node that lie too close together for the builder to have split them well.
  struct Cluster {
    Box box;
    Instances instances;
  };

  const BvhBuild& build;
  std::span<const Instance* const> instances;
  NumberedFrame frame;
  /// False if all the instances together are too small for any frame.
  bool separates_clusters;

  void gather(NodeRef ref, Instances& gathered) const {
    if (ref.kind() == RefKind::leaf) {
      for (const std::uint32_t item : build.items_of(ref)) gathered.push_back(instances[item]);
    } else if (ref.kind() == RefKind::blas_node) {
      for (const NodeRef child : build.nodes[ref.index()].children) gather(child, gathered);
    }
  }

  [[nodiscard]] Draft::Child child_of(const Instances& some) const {
    return some.size() == 1 ? Draft::Child(*some.front()) : build_tlas(some, frame);
  }

  [[nodiscard]] Draft::Child convert(const Node& built) const {
    auto draft = std::make_unique<Draft>();
    draft->frame = frame;
    auto free_slot = draft->children.begin();
    const auto add = [&](Draft::Child child) {
      draft->instance_count += child.draft ? child.draft->instance_count : 1;
      *free_slot++ = std::move(child);
    };
    std::vector<Cluster> clusters;
    for (std::size_t slot = 0; slot < bvh_width && built.boxes.has(slot); ++slot) {
      const NodeRef child = built.children[slot];
      const Box box = built.boxes[slot];
      if (separates_clusters && !Frame::resolves(box)) {
        auto cluster = std::ranges::find_if(
            clusters, [&](const Cluster& near) { return !Frame::resolves(join(near.box, box)); });
        if (cluster == clusters.end()) cluster = clusters.emplace(cluster);
        cluster->box = join(cluster->box, box);
        gather(child, cluster->instances);
      } else if (child.kind() == RefKind::leaf) {
        Instances few;
        gather(child, few);
        add(child_of(few));
      } else {
        add(convert(build.nodes[child.index()]));
      }
    }
    for (const Cluster& cluster : clusters) add(child_of(cluster.instances));
    return Draft::Child(std::move(draft));
  }
};

}  // namespace

Draft::Child build_tlas(std::span<const Instance* const> instances,
                        std::optional<NumberedFrame> frame) {
  if (instances.size() <= bvh_width) {
    auto draft = std::make_unique<Draft>();
    draft->frame = frame;
    for (const Instance* instance : instances) {
      draft->children[draft->instance_count++] = Draft::Child(*instance);
    }
    return Draft::Child(std::move(draft));
  }

  std::vector<Box> boxes(instances.size());
  std::ranges::transform(instances, boxes.begin(), &Instance::tight_bounds);
  Box whole;
  for (const Box& box : boxes) whole = join(whole, box);
  if (!frame || !frame->frame.holds(whole) || !Frame::resolves(frame->frame.to_frame(whole))) {
    const auto center_of = [&](std::size_t i) { return boxes[i].center(); };
    frame = NumberedFrame::of(Frame::around(whole, boxes.size(), center_of));
  }
  const BvhBuild build(
      boxes.size(), [&](std::size_t i) { return frame->frame.padded(boxes[i]); }, never_cancelled);
  const Node& root = build.nodes[build.root.index()];
  return Converter{build, instances, *frame, Frame::resolves(root.boxes.bounds())}.convert(root);
}

}  // namespace hitscan
