#include "core/bvh/tlas.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <utility>

#include "core/bvh/nodes/tlas_build.h"

namespace hitscan {
namespace {

using Child = Draft::Child;
using Entries = PersistentMap<Tlas::Entry>;

/// The most instances of a new treelet. It is split when it has twice as many.
constexpr std::size_t treelet_size = 256;

/// Returns whether the instance was there. `point` lies in its box.
bool remove(Child& subtree, const Tlas::Entry& entry, const Vec3& point) {
  if (subtree.instance == entry.instance) {
    subtree = {};
    return true;
  }
  if (!subtree.is_node() || !subtree.box.holds(point)) return false;
  if (subtree.treelet() != 0 && subtree.treelet() != entry.treelet) return false;

  const std::optional<TlasNode> stored = subtree.stored;
  Draft& node = subtree.open();
  const auto remove_from = [&](Child& child) { return remove(child, entry, point); };
  if (std::ranges::none_of(node.children, remove_from)) {
    if (stored) subtree.draft = nullptr;
    subtree.stored = stored;
    return false;
  }
  ++node.updates;
  if (--node.instance_count == 0) subtree = {};
  return true;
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

void list_entries(Child& subtree, std::uint64_t treelet, std::vector<Tlas::Entry>& list) {
  if (subtree.instance != nullptr) list.push_back({subtree.instance, treelet});
  if (!subtree.draft) return;
  if (treelet == 0 && subtree.instance_count() <= treelet_size) {
    static std::atomic<std::uint64_t> last_treelet = 0;
    treelet = subtree.draft->treelet = ++last_treelet;
  }
  for (Child& child : subtree.draft->children) list_entries(child, treelet, list);
}

/// Divides a subtree that has just been built into treelets, and makes an entry for each instance.
/// In the order of their ids, each finds the map's nodes in the cache.
void divide_into_treelets(Child& subtree, Entries& entries) {
  std::vector<Tlas::Entry> list;
  list_entries(subtree, 0, list);
  tbb::parallel_sort(list, [](const auto& a, const auto& b) { return a.key() < b.key(); });
  for (const Tlas::Entry& entry : list) entries[entry.key()] = entry;
}

/// Moves out the treelets of a subtree, and the instances that are in none.
void take_treelets(Child& subtree, std::vector<Child>& taken) {
  if (subtree.is_node() && subtree.treelet() == 0) {
    for (Child& child : subtree.open().children) take_treelets(child, taken);
  } else if (!subtree.is_empty()) {
    taken.push_back(std::move(subtree));
  }
}

void insert(Child& root, const Instance& instance, Entries& entries) {
  Child added(instance);
  Child* subtree = &root;
  std::uint64_t treelet = 0;
  std::optional<NumberedFrame> frame;
  while (subtree->is_node()) {
    Draft& node = subtree->open();
    frame = node.frame;
    if (node.treelet != 0 && node.instance_count >= 2 * treelet_size) break;
    if (node.treelet != 0) treelet = node.treelet;
    if (node.updates > node.instance_count / 2 + bvh_width) {
      if (node.instance_count < 2 * treelet_size) break;
      std::vector<Child> treelets;
      take_treelets(*subtree, treelets);
      *subtree = build_tlas(std::move(treelets), frame);
      continue;
    }
    ++node.instance_count;
    ++node.updates;
    subtree->box = join(subtree->box, added.box);
    subtree = &node.children[slot_for(node, added.box)];
  }

  const std::uint64_t own_treelet = subtree->treelet();
  if (subtree->is_empty()) {
    *subtree = std::move(added);
  } else {
    std::vector<const Instance*> instances{&instance};
    subtree->gather(instances);
    *subtree = build_tlas(instances, frame);
    if (treelet == 0) return divide_into_treelets(*subtree, entries);
    subtree->draft->treelet = own_treelet;
  }
  entries[instance.id()] = {&instance, treelet};
}

/// False once `found` has more than `max_count`.
bool gather_passing(const TlasNode& node, const MaskTest& test, std::size_t max_count,
                    std::vector<const Instance*>& found) {
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!node.may_pass(slot, test)) continue;
    if (!node.holds_instance(slot)) {
      if (!gather_passing(node.node_at(slot), test, max_count, found)) return false;
    } else if (test.passes_all() || test.passes(node.instance_at(slot).mask())) {
      found.push_back(&node.instance_at(slot));
    }
  }
  return found.size() <= max_count;
}

using Replacements = absl::flat_hash_map<const Instance*, const Instance*>;

void refit_subtree(Child& subtree, const Replacements& replacements) {
  if (subtree.instance != nullptr) {
    const auto found = replacements.find(subtree.instance);
    if (found != replacements.end()) subtree = Child(*found->second);
  } else if (subtree.is_node()) {
    subtree.box = {};
    for (Child& child : subtree.open().children) {
      refit_subtree(child, replacements);
      subtree.box = join(subtree.box, child.box);
    }
  }
}

/// Unlike a sum of areas, a mean of logarithms is not ruled by the few nodes that hold the ground.
class MeanLogSize {
 public:
  explicit MeanLogSize(const Child& root) { add(root); }
  [[nodiscard]] double value() const { return sum_ / count_; }

 private:
  void add(const Child& subtree) {
    if (!subtree.draft) return;
    sum_ +=
        std::log2(max_norm(subtree.box.max - subtree.box.min) + std::numeric_limits<double>::min());
    count_ += 1;
    for (const Child& child : subtree.draft->children) add(child);
  }

  double sum_ = 0;
  double count_ = 0;
};

bool is_in_tree(const Tlas::Entry* entry) { return entry != nullptr && (*entry)->can_be_found(); }
bool is_in_tree(const InstancePtr& instance) { return instance && instance->can_be_found(); }

}  // namespace

TlasNode Tlas::root() const { return {root_->arrays.get(), root_->ref}; }

Box Tlas::bounds() const { return is_empty() ? Box() : root().totals().bounds; }

std::optional<std::vector<const Instance*>> Tlas::passing(const MaskTest& test,
                                                          std::size_t max_count) const {
  std::vector<const Instance*> found;
  if (is_empty()) return found;
  if (test.passes_all() && root().totals().instance_count > max_count) return std::nullopt;
  if (!gather_passing(root(), test, max_count, found)) return std::nullopt;
  return found;
}

Tlas Tlas::with_only(std::span<const Instance* const> instances) const {
  Tlas narrow = *this;
  narrow.root_ =
      instances.empty() ? nullptr : store(*build_tlas(instances, std::nullopt).draft, nullptr);
  return narrow;
}

void Tlas::change(std::span<const Change> changes) {
  std::size_t update_count = 0;
  for (const auto& [before, after] : changes) {
    update_count += (is_in_tree(before) ? 1 : 0) + (is_in_tree(after) ? 1 : 0);
    if (!after) {
      instances_.erase(before->key());
    } else if (!after->can_be_found()) {
      instances_[after->id()] = {after};
    }
  }
  if (update_count == 0) return;
  if (!is_empty() && update_count <= root().totals().instance_count / 2) return update(changes);
  const bool only_replaces = update_count == 2 * changes.size();
  if (!only_replaces || !refit(changes)) rebuild(changes);
}

/// Each change replaces an instance of the tree with another. False if a rebuild is due.
bool Tlas::refit(std::span<const Change> changes) {
  const double most_growth = std::log2(1.25);
  if (root().totals().instance_count > built_count_ + built_count_ / 2) return false;
  Replacements replacements(changes.size());
  for (const auto& [before, after] : changes) replacements[before->instance.get()] = after.get();
  Child top(root());
  refit_subtree(top, replacements);
  if (!root().totals().frame.holds(top.box) ||
      MeanLogSize(top).value() > built_size_ + most_growth) {
    return false;
  }
  instances_.change_each([&](Entry& entry) {
    const auto found = replacements.find(entry.instance.get());
    if (found != replacements.end()) entry.instance = found->second;
  });
  root_ = store(*top.draft, root_->arrays);
  return true;
}

void Tlas::rebuild(std::span<const Change> changes) {
  absl::flat_hash_set<const Instance*> removed(changes.size());
  for (const Change& change : changes) {
    if (is_in_tree(change.before)) removed.insert(change.before->instance.get());
  }
  std::vector<const Instance*> instances = *passing({}, instances_.size() + changes.size());
  std::erase_if(instances, [&](const Instance* instance) { return removed.contains(instance); });
  for (const Change& change : changes) {
    if (is_in_tree(change.after)) instances.push_back(change.after.get());
  }
  root_ = nullptr;
  if (instances.empty()) return;
  Child top = build_tlas(instances, std::nullopt);
  divide_into_treelets(top, instances_);
  built_count_ = instances.size();
  built_size_ = MeanLogSize(top).value();
  root_ = store(*top.draft, nullptr);
}

void Tlas::update(std::span<const Change> changes) {
  Child top(root());
  for (const Change& change : changes) {
    if (!is_in_tree(change.before)) continue;
    remove(top, *change.before, (*change.before)->extent().tight_bounds.center());
  }
  for (const Change& change : changes) {
    if (is_in_tree(change.after)) insert(top, *change.after, instances_);
  }
  root_ = store(*top.draft, root_->arrays);
}

}  // namespace hitscan
