#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/bvh/nodes/tlas_node.h"

namespace hitscan {

/// A frame, with the number by which nodes tell that they share it.
struct NumberedFrame {
  /// With a number that no other has, and that is not 0.
  [[nodiscard]] static NumberedFrame of(const Frame& frame);

  Frame frame;
  std::uint64_t number;
};

/// A TLAS node while an edit builds or changes it. No query can see it, so it changes in place, and
/// an edit of many objects copies each node once.
struct Draft {
  /// Empty, or one of an instance, a node as it is stored, and a draft.
  struct Child {
    Child() = default;
    explicit Child(const Instance& one) : instance(&one), box(one.extent().tight_bounds) {}
    explicit Child(const TlasNode& node);
    explicit Child(std::unique_ptr<Draft> below);

    [[nodiscard]] bool is_empty() const { return box.is_empty(); }

    [[nodiscard]] bool is_node() const { return stored || draft; }
    [[nodiscard]] std::uint32_t instance_count() const;

    /// Of the treelet whose root it is, or 0.
    [[nodiscard]] std::uint64_t treelet() const;

    /// Of a child that is a node. It is made from the stored one when first needed.
    [[nodiscard]] Draft& open();

    void gather(std::vector<const Instance*>& instances) const;

    const Instance* instance = nullptr;
    std::optional<TlasNode> stored;
    std::unique_ptr<Draft> draft;
    /// In world space. After a removal it is larger than it need be.
    Box box;
  };

  std::array<Child, bvh_width> children;
  /// The node keeps it, if it still suits the boxes.
  std::optional<NumberedFrame> frame;
  std::uint32_t instance_count = 0;
  std::uint32_t updates = 0;
  std::uint64_t treelet = 0;
};

/// Adds the drafts to `arrays`, where their stored children are. If there is no room, or `arrays`
/// is null, the whole tree goes into new ones.
[[nodiscard]] std::shared_ptr<const TlasRoot> store(const Draft& root,
                                                    std::shared_ptr<TlasArrays> arrays);

}  // namespace hitscan
