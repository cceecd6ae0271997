#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "store/database.h"
#include "store/record_bodies.h"

namespace hitscan::store {

/// The records of one owner. Whoever keeps this can tell if one of them is missing, stale or stray.
struct RecordSet {
  std::int64_t owner;
  /// The sum of their checksums.
  std::uint64_t digest = 0;
};

/// The store's one table: records (owner, kind, id, part, checksum, body). The checksum is the
/// CRC-32 of owner, kind, part and the length of id, each in decimal and followed by a space, then
/// id, then body. Reading a record that does not match throws `Damage`.
class RecordTable {
 public:
  using Visit = std::function<void(const RecordKey& key, std::string_view body)>;

  static void create(Database& database);

  explicit RecordTable(Database& database);

  [[nodiscard]] std::optional<std::string> find(std::int64_t owner, const RecordKey& key);

  /// In the order of their keys. Throws `Damage` at the end unless they add up to the digest.
  void for_each(const RecordSet& record_set, const Visit& visit);

  void put(RecordSet& record_set, const RecordKey& key, std::string_view body);
  /// Every part.
  void erase(RecordSet& record_set, RecordKind kind, std::string_view id);
  void clear(RecordSet& record_set);
  /// Returns whether the owner has none left.
  bool erase_some(std::int64_t owner, std::int64_t max_count);

 private:
  Statement find_;
  Statement list_;
  Statement checksum_of_part_;
  Statement checksum_of_parts_;
  Statement put_;
  Statement erase_;
  Statement clear_;
  Statement erase_some_;
  Statement has_any_;
};

}  // namespace hitscan::store
