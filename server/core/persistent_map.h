#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace hitscan {

/// An ordered map from strings that is copied in constant time. A copy shares all its nodes with
/// the original, and a change copies only the shared ones on its path: O(log n), an AVL tree.
///
/// Any number of threads may read a map. One thread may change a copy meanwhile, as long as the
/// map that it was copied from outlives the changes.
///
/// A value that has a `key()` is stored without a second copy of it.
template <class Value>
class PersistentMap {
 public:
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }

  [[nodiscard]] const Value* find(std::string_view key) const {
    for (const MapNode* node = root_.get(); node != nullptr;) {
      const int order = node->compare(key);
      if (order == 0) return &node->value;
      node = node->children[order > 0].get();
    }
    return nullptr;
  }

  /// The value to change, made if it is missing. Good until the map is next changed or copied.
  /// One that holds its own key must be given it before the map is used again.
  Value& operator[](std::string_view key) { return reach(root_, key); }

  void erase(std::string_view key) {
    if (find(key) == nullptr) return;
    erase(root_, key);
    --size_;
  }

  /// Calls `visit(key, value)` for the keys above `after`, in order, while it returns true.
  template <class Visit>
  void visit_after(std::string_view after, const Visit& visit) const {
    visit_after(root_.get(), after, visit);
  }

  /// Calls `visit(key, value)` for every key, in order. No key is empty.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit_after("", [&](const std::string& key, const Value& value) {
      visit(key, value);
      return true;
    });
  }

  /// Calls `change(value)` for every value, which keeps its key.
  template <class Change>
  void change_each(const Change& change) {
    change_each(root_, change);
  }

 private:
  struct MapNode;
  using MapNodePtr = boost::intrusive_ptr<MapNode>;

  static constexpr bool holds_key = requires(const Value& value) { value.key(); };

  struct NoKey {
    explicit NoKey(std::string_view /*key*/) {}
  };

  struct MapNode : boost::intrusive_ref_counter<MapNode> {
    explicit MapNode(std::string_view key) : own_key(key) {}

    [[nodiscard]] const std::string& key() const {
      if constexpr (holds_key) {
        return value.key();
      } else {
        return own_key;
      }
    }

    /// The sign of `other` - `key()`. Whichever child comes next is fetched meanwhile.
    [[nodiscard]] int compare(std::string_view other) const {
      for (const MapNodePtr& child : children) __builtin_prefetch(child.get());
      return other.compare(key());
    }

    int height = 1;
    std::array<MapNodePtr, 2> children{};
    [[no_unique_address]] std::conditional_t<holds_key, NoKey, std::string> own_key;
    [[no_unique_address]] Value value{};
  };

  static int height(const MapNodePtr& link) { return link ? link->height : 0; }

  static MapNode& own(MapNodePtr& link) {
    if (link->use_count() > 1) link = new MapNode(*link);
    return *link;
  }

  static void measure(MapNode& node) {
    node.height = 1 + std::max(height(node.children[0]), height(node.children[1]));
  }

  /// Lifts the child on `side` into the place of its parent.
  static void rotate(MapNodePtr& link, bool side) {
    MapNodePtr child = std::move(own(link).children[side]);
    link->children[side] = std::move(own(child).children[!side]);
    measure(*link);
    child->children[!side] = std::move(link);
    measure(*child);
    link = std::move(child);
  }

  /// `link` is owned.
  static void balance(MapNodePtr& link) {
    measure(*link);
    const int lean = height(link->children[1]) - height(link->children[0]);
    if (lean >= -1 && lean <= 1) return;
    const bool side = lean > 0;
    MapNodePtr& child = link->children[side];
    if (height(child->children[!side]) > height(child->children[side])) rotate(child, !side);
    rotate(link, side);
  }

  Value& reach(MapNodePtr& link, std::string_view key) {
    if (!link) {
      link = new MapNode(key);
      ++size_;
      return link->value;
    }
    MapNode& node = own(link);
    const int order = node.compare(key);
    if (order == 0) return node.value;
    const std::size_t old_size = size_;
    Value& value = reach(node.children[order > 0], key);
    if (size_ != old_size) balance(link);
    return value;
  }

  static MapNodePtr take_first(MapNodePtr& link) {
    MapNode& node = own(link);
    if (!node.children[0]) return std::exchange(link, std::move(node.children[1]));
    MapNodePtr first = take_first(node.children[0]);
    balance(link);
    return first;
  }

  static void erase(MapNodePtr& link, std::string_view key) {
    MapNode& node = own(link);
    if (const int order = node.compare(key); order != 0) {
      erase(node.children[order > 0], key);
    } else if (!node.children[1]) {
      link = MapNodePtr(std::move(node.children[0]));
      return;
    } else {
      MapNodePtr heir = take_first(node.children[1]);
      heir->children = std::move(node.children);
      link = std::move(heir);
    }
    balance(link);
  }

  template <class Visit>
  static bool visit_after(const MapNode* node, std::string_view after, const Visit& visit) {
    if (node == nullptr) return true;
    if (node->key() > after && !(visit_after(node->children[0].get(), after, visit) &&
                                 visit(node->key(), std::as_const(node->value)))) {
      return false;
    }
    return visit_after(node->children[1].get(), after, visit);
  }

  template <class Change>
  static void change_each(MapNodePtr& link, const Change& change) {
    if (!link) return;
    MapNode& node = own(link);
    change(node.value);
    for (MapNodePtr& child : node.children) change_each(child, change);
  }

  MapNodePtr root_;
  std::size_t size_ = 0;
};

}  // namespace hitscan
