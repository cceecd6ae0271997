#include "core/bvh/nodes/tlas_node.h"

namespace hitscan {

std::optional<std::vector<std::uint32_t>> TlasArrays::claim(std::size_t count) {
  std::vector<std::uint32_t> claimed(count);
  const std::scoped_lock lock(mutex_);
  if (count > freed_.size() + nodes.size() - first_unused_) return std::nullopt;
  // So that `release`, which destructors call, never allocates.
  freed_.reserve(nodes.size());
  for (std::uint32_t& index : claimed) {
    index = freed_.empty() ? first_unused_++ : freed_.back();
    if (!freed_.empty()) freed_.pop_back();
    use_counts_[index] = 1;
  }
  return claimed;
}

void TlasArrays::release(NodeRef node) {
  if (--std::atomic_ref(use_counts_[node.index()]) != 0) return;
  for (const NodeRef child : nodes[node.index()].children) {
    if (child.kind() == RefKind::tlas_node || child.kind() == RefKind::sphere_leaf) release(child);
  }
  const std::scoped_lock lock(mutex_);
  freed_.push_back(static_cast<std::uint32_t>(node.index()));
}

}  // namespace hitscan
