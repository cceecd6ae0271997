#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/formats/model_builder.h"
#include "client/formats/read_error.h"

namespace hitscan::formats {

/// The nodes of a format in which one may have several parents. A few lines of such a file can
/// stand for billions of objects, so they are counted before any is made.
template <class Key>
class NodeGraph {
 public:
  struct Node {
    std::string name{};
    glm::dmat4 parent_from_local{1};
    std::vector<PartMesh> pieces{};
    std::vector<const Node*> children{};
    /// Its name becomes a group.
    bool is_assembly = false;
    Metadata metadata{};
    /// It has its parent's metadata too.
    bool is_part_of_parent = false;

    /// Of the tree that it unfolds to. The graph sets these.
    std::size_t size = 1;
    std::size_t height = 1;
  };

  /// The node for `key`. The first call gets it from `make`, which may ask for others. Throws
  /// `ReadError`.
  template <class Make>
  const Node* node(const Key& key, Make make) {
    const auto [entry, is_new] = nodes_.try_emplace(key);
    if (!is_new && !entry->second) throw ReadError("a part of it contains itself");
    if (!is_new) return &*entry->second;

    require_shallow(++depth_);
    Node made = make();
    --depth_;
    for (const Node* const child : made.children) {
      made.size += child->size;
      made.height = std::max(made.height, child->height + 1);
    }
    require_shallow(made.height);
    links_ += made.children.size();
    if (made.size > links_ + most_repeats)
      throw ReadError("its instances multiply to more than {} nodes", most_repeats);
    entry->second = std::move(made);
    return &*entry->second;
  }

  static void place(const Node& root, ModelBuilder& model) {
    place(root, model, glm::dmat4(1), {}, {});
  }

 private:
  static constexpr std::size_t deepest = 1000;
  static constexpr std::size_t most_repeats = 2'000'000;

  static void place(const Node& node, ModelBuilder& model, const glm::dmat4& world_from_parent,
                    const Ancestry& above, const Metadata& passed_on) {
    const glm::dmat4 world_from_local = world_from_parent * node.parent_from_local;
    std::optional<Ancestry> own;
    if (node.is_assembly) model.enter_assembly(node.name, own.emplace(above));
    const Ancestry& ancestry = own ? *own : above;
    Metadata both;
    if (!passed_on.empty() && !node.metadata.empty()) {
      both = passed_on;
      both.insert(node.metadata.begin(), node.metadata.end());
    }
    const Metadata& metadata = !both.empty()           ? both
                               : node.metadata.empty() ? passed_on
                                                       : node.metadata;
    model.place(node.name, node.pieces, world_from_local, ancestry, metadata);
    for (const Node* const child : node.children) {
      place(*child, model, world_from_local, ancestry, child->is_part_of_parent ? metadata : none);
    }
  }

  static inline const Metadata none;

  static void require_shallow(std::size_t depth) {
    if (depth > deepest) throw ReadError("its nodes nest more than {} deep", deepest);
  }

  /// A node is absent while it is being made.
  std::map<Key, std::optional<Node>> nodes_;
  std::size_t depth_ = 0;
  std::size_t links_ = 0;
};

}  // namespace hitscan::formats
