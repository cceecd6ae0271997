#include "core/bvh/tlas.h"

#include <tbb/parallel_sort.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <utility>
#include <vector>

#include "core/bvh/nodes/tlas_build.h"

namespace hitscan {
namespace {

using Child = Draft::Child;

/// The way from the root to a node. Below the levels that it has room for, `remove` searches.
struct Path {
  static constexpr int slot_bits = ChildOrders::slot_bits;
  static constexpr int max_depth = 64 / slot_bits;

  std::uint64_t slots = 0;
  int depth = 0;

  [[nodiscard]] Path then(std::uint64_t slot) const {
    return {depth < max_depth ? slots | slot << (slot_bits * depth) : slots, depth + 1};
  }
};

std::vector<const Instance*> instances_in(const Child& child) {
  std::vector<const Instance*> instances;
  child.gather(instances);
  return instances;
}

void remove(Child& subtree, const Tlas::Entry& entry, int depth = 0) {
  if (subtree.instance != nullptr || subtree.open().instance_count == 1) {
    subtree = {};
    return;
  }
  Draft& node = subtree.open();
  --node.instance_count;
  ++node.updates;
  const auto has_it = [&](const Child& child) {
    return std::ranges::count(instances_in(child), &*entry) > 0;
  };
  remove(depth < Path::max_depth
             ? node.children[(entry.path >> (Path::slot_bits * depth)) % bvh_width]
             : *std::ranges::find_if(node.children, has_it),
         entry, depth + 1);
}

/// A free slot, or else the one whose box grows least.
std::size_t slot_for(const Draft& node, const Box& box) {
  std::size_t best = 0;
  std::pair least_cost{infinity, infinity};
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (node.children[slot].is_empty()) return slot;
    const Box& before = node.children[slot].box;
    const std::pair cost{join(before, box).half_area() - before.half_area(), before.half_area()};
    if (cost < least_cost) {
      least_cost = cost;
      best = slot;
    }
  }
  return best;
}

void list_entries(const Child& subtree, Path path, std::vector<Tlas::Entry>& list) {
  if (subtree.instance != nullptr) list.push_back({subtree.instance, path.slots});
  for (std::size_t slot = 0; subtree.draft && slot < bvh_width; ++slot) {
    list_entries(subtree.draft->children[slot], path.then(slot), list);
  }
}

/// Makes an entry for each instance of a subtree that has just been built at `path`. In the order
/// of their ids, each finds the map's nodes in the cache.
void record(const Child& subtree, Path path, PersistentMap<Tlas::Entry>& entries) {
  std::vector<Tlas::Entry> list;
  list_entries(subtree, path, list);
  tbb::parallel_sort(list, [](const auto& a, const auto& b) { return a.key() < b.key(); });
  for (const Tlas::Entry& entry : list) entries[entry.key()] = entry;
}

void insert(Child& root, const Instance& instance, PersistentMap<Tlas::Entry>& entries) {
  const Box box = instance.tight_bounds();
  Child* subtree = &root;
  Path path;
  std::optional<NumberedFrame> frame;
  while (subtree->stored || subtree->draft) {
    Draft& node = subtree->open();
    frame = node.frame;
    if (node.updates > node.instance_count / 2 + bvh_width) break;
    ++node.instance_count;
    ++node.updates;
    subtree->box = join(subtree->box, box);
    const std::size_t slot = slot_for(node, box);
    subtree = &node.children[slot];
    path = path.then(slot);
  }
  std::vector<const Instance*> instances = instances_in(*subtree);
  instances.push_back(&instance);
  *subtree = subtree->is_empty() ? Child(instance) : build_tlas(instances, frame);
  record(*subtree, path, entries);
}

}  // namespace

TlasNode Tlas::root() const { return {arrays_.get(), std::bit_cast<NodeRef>(root_)}; }

Box Tlas::bounds() const { return is_empty() ? Box() : root().totals().bounds; }

void Tlas::change(std::span<const InstancePtr> removed, std::span<const InstancePtr> added) {
  if (removed.empty() && added.empty()) return;
  Child top;
  if (!is_empty()) {
    top.stored = root();
    top.box = bounds();
  }
  const bool rebuilds =
      is_empty() || removed.size() + added.size() > root().totals().instance_count / 4;
  for (const InstancePtr& instance : removed) {
    if (instance->can_be_found()) remove(top, *instances_.find(instance->id()));
    instances_.erase(instance->id());
  }
  std::vector<const Instance*> all;
  if (rebuilds) top.gather(all);
  for (const InstancePtr& instance : added) {
    if (!instance->can_be_found()) {
      instances_[instance->id()] = {instance};
    } else if (rebuilds) {
      all.push_back(instance.get());
    } else {
      insert(top, *instance, instances_);
    }
  }
  if (rebuilds) {
    arrays_ = nullptr;
    if (all.empty()) return;
    top = build_tlas(all, std::nullopt);
    record(top, {}, instances_);
  }
  if (top.draft) root_ = std::bit_cast<std::uint32_t>(store(*top.draft, arrays_));
}

}  // namespace hitscan
