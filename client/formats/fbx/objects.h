#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "client/formats/fbx/records.h"

namespace hitscan::formats {

/// The objects of an FBX file, and the connections between them.
class FbxObjects {
 public:
  using Id = std::int64_t;

  struct Entry {
    Id id;
    const FbxRecord* record;
  };

  /// `file` outlives this. Throws `ReadError`.
  explicit FbxObjects(const FbxRecord& file) {
    for (const FbxRecord& object : file.child("Objects").children) {
      if (object.name != "Model" && object.name != "Geometry" && object.name != "Deformer")
        continue;
      const Id id = object.value(0).integer();
      if (!records_.emplace(std::pair(object.name, id), &object).second) {
        throw ReadError("two objects have the id {}", id);
      }
    }
    std::set<std::pair<Id, Id>> links;
    for (const FbxRecord& link : file.child("Connections").children) {
      if (link.text() != "OO") continue;
      const Id child = link.value(1).integer();
      const Id parent = link.value(2).integer();
      if (links.emplace(child, parent).second) children_[parent].push_back(child);
    }
  }

  /// Those of a class, such as "Deformer", and unless it is empty of a kind, such as "Skin".
  [[nodiscard]] std::vector<Entry> children_of(Id parent, std::string_view class_name,
                                               std::string_view kind = {}) const {
    std::vector<Entry> entries;
    if (!children_.contains(parent)) return entries;
    for (const Id id : children_.at(parent)) {
      const auto found = records_.find({class_name, id});
      if (found == records_.end() || (!kind.empty() && found->second->text(2) != kind)) continue;
      entries.push_back({id, found->second});
    }
    return entries;
  }

 private:
  std::map<std::pair<std::string_view, Id>, const FbxRecord*> records_;
  std::map<Id, std::vector<Id>> children_;
};

}  // namespace hitscan::formats
