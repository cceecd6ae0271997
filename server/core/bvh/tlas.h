#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "core/bvh/instance.h"
#include "core/persistent_map.h"

namespace hitscan {

class TlasArrays;
struct TlasNode;

/// The top-level BVH, over a scene's instances. It is persistent: a copy takes constant time, and
/// shares its nodes.
///
/// An update copies one path from the root. Updates degrade a BVH, so a node that has seen more of
/// them than half its instances is rebuilt, with all below it. That keeps the height logarithmic,
/// and the amortised cost of an update O(log^2 n).
class Tlas {
 public:
  /// An instance, and where it is in the tree.
  struct Entry {
    [[nodiscard]] const std::string& key() const { return instance->id(); }
    const Instance* operator->() const { return instance.get(); }
    const Instance& operator*() const { return *instance; }

    InstancePtr instance;
    /// The slots from the root down, three bits each from the lowest up.
    std::uint64_t path = 0;
  };

  /// By id, with those that cannot be found and so are in no node.
  [[nodiscard]] const PersistentMap<Entry>& instances() const { return instances_; }

  /// No instance can be found.
  [[nodiscard]] bool is_empty() const { return arrays_ == nullptr; }

  /// For the traversals, unless it is empty.
  [[nodiscard]] TlasNode root() const;

  /// Around the `bounds` of every instance that can be found.
  [[nodiscard]] Box bounds() const;

  /// Removes instances that it has, then inserts others. No id is left there twice.
  void change(std::span<const InstancePtr> removed, std::span<const InstancePtr> added);

 private:
  std::shared_ptr<TlasArrays> arrays_;
  /// The bits of a `NodeRef`.
  std::uint32_t root_ = 0;
  PersistentMap<Entry> instances_;
};

}  // namespace hitscan
