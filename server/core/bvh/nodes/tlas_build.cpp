#include "core/bvh/nodes/tlas_build.h"

#include <memory>
#include <utility>

#include "core/bvh/nodes/build.h"

namespace hitscan {
namespace {

using Child = Draft::Child;

/// Over no more than a node holds.
Child node_over(std::vector<Child> items, const std::optional<NumberedFrame>& frame) {
  auto draft = std::make_unique<Draft>();
  draft->frame = frame;
  for (const Child& item : items) draft->instance_count += item.instance_count();
  std::ranges::move(items, draft->children.begin());
  return Child(std::move(draft));
}

/// Turns the builder's nodes into drafts.
Child convert(const BvhBuild& build, NodeRef ref, std::span<Child> items,
              const NumberedFrame& frame) {
  std::vector<Child> below;
  below.reserve(bvh_width);
  if (ref.kind() == RefKind::leaf) {
    for (const std::uint32_t item : build.items_of(ref)) below.push_back(std::move(items[item]));
    return below.size() == 1 ? std::move(below.front()) : build_tlas(std::move(below), frame);
  }
  const Node& node = build.nodes[ref.index()];
  for (std::size_t slot = 0; slot < bvh_width && node.boxes.has(slot); ++slot) {
    below.push_back(convert(build, node.children[slot], items, frame));
  }
  return node_over(std::move(below), frame);
}

}  // namespace

Child build_tlas(std::vector<Child> items, std::optional<NumberedFrame> frame) {
  if (items.size() <= bvh_width) return node_over(std::move(items), frame);

  Box whole;
  for (const Child& item : items) whole = join(whole, item.box);
  if (!frame || !frame->frame.holds(whole) || !Frame::resolves(frame->frame.to_frame(whole))) {
    const auto center_of = [&](std::size_t i) { return items[i].box.center(); };
    frame = NumberedFrame::of(Frame::around(whole, items.size(), center_of));
  }
  const BvhBuild build(
      items.size(),
      [&](std::size_t i) { return Frame::padded(frame->frame.to_frame(items[i].box)); },
      [](const BvhBuild::Subtree& subtree) { return !Frame::resolves(subtree.box); },
      never_cancelled);
  return convert(build, build.root, items, *frame);
}

Child build_tlas(std::span<const Instance* const> instances,
                 const std::optional<NumberedFrame>& frame) {
  std::vector<Child> items;
  items.reserve(instances.size());
  for (const Instance* instance : instances) items.emplace_back(*instance);
  return build_tlas(std::move(items), frame);
}

}  // namespace hitscan
