#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/bvh/instance.h"
#include "core/persistent_map.h"

namespace hitscan {

struct TlasNode;
struct TlasRoot;

/// The top-level BVH, over a scene's instances. It is persistent: a copy takes constant time, and
/// shares its nodes.
///
/// An update copies one path from the root. Updates degrade a BVH, so a node that has seen more of
/// them than half its instances is rebuilt. To keep that short, the bottom of the tree is divided
/// into treelets of a few hundred instances. A node within one is rebuilt from its instances, and a
/// node above them from its treelets, which stay as they are. An edit that moves most instances
/// refits the whole tree instead, for as long as its nodes stay about as small as when built.
class Tlas {
 public:
  /// An instance, and where it is in the tree.
  struct Entry {
    [[nodiscard]] const std::string& key() const { return instance->id(); }
    const Instance* operator->() const { return instance.get(); }
    const Instance& operator*() const { return *instance; }

    InstancePtr instance;
    /// 0 for none. With its box, this finds it quickly even among others in the same place.
    std::uint64_t treelet = 0;
  };

  /// Removes an instance, adds one, or replaces one with another of the same id.
  struct Change {
    /// In a `Tlas` that this one is a copy of.
    const Entry* before;
    InstancePtr after;
  };

  /// By id, with those that cannot be found and so are in no node.
  [[nodiscard]] const PersistentMap<Entry>& instances() const { return instances_; }

  /// The bits in its instances' masks.
  [[nodiscard]] const GroupBits& group_bits() const { return group_bits_; }
  [[nodiscard]] GroupBits& group_bits() { return group_bits_; }

  /// No instance can be found.
  [[nodiscard]] bool is_empty() const { return root_ == nullptr; }

  /// For the traversals, unless it is empty.
  [[nodiscard]] TlasNode root() const;

  /// Around the `bounds` of every instance that can be found.
  [[nodiscard]] Box bounds() const;

  /// The instances that can be found and pass a test. It gives up past `max_count`.
  [[nodiscard]] std::optional<std::vector<const Instance*>> passing(const MaskTest& test,
                                                                    std::size_t max_count) const;

  /// For queries only: the same instances, of which just these can be found.
  [[nodiscard]] Tlas with_only(std::span<const Instance* const> instances) const;

  /// No instance is removed twice, and no id is left there twice. Removals come first.
  void change(std::span<const Change> changes);

 private:
  void rebuild(std::span<const Change> changes);
  [[nodiscard]] bool refit(std::span<const Change> changes);
  void update(std::span<const Change> changes);

  std::shared_ptr<const TlasRoot> root_;
  PersistentMap<Entry> instances_;
  GroupBits group_bits_;
  /// At the last rebuild: its instances, and the mean logarithm of its nodes' sizes.
  std::size_t built_count_ = 0;
  double built_size_ = 0;
};

}  // namespace hitscan
