#pragma once

#include "store/postgres/link.h"
#include "store/shared_store.h"

/// All of Hitscan's SQL for PostgreSQL. docs/scaling.md describes the tables.
namespace hitscan::store::postgres {

/// Makes the tables, or brings them up to this version's format. Servers that start together take
/// turns. Throws `Error` if the format is a later one.
void migrate(Link::Session& session);

/// A scene's row. All but the last are 0 if it has none.
struct Head {
  std::int64_t number = 0;
  Revision revision = 0;
  /// The oldest revision from which the changes are known.
  Revision horizon = 0;
  Revision highest_removed = 0;
};

[[nodiscard]] Head read_head(Link::Session& session, std::string_view scene);

/// Waits until no other transaction has the scene, and keeps it until this one ends.
[[nodiscard]] Head lock_head(Link::Session& session, std::string_view scene);

/// As `SharedStore::since`. The scene must not change between `read_head` and this.
[[nodiscard]] SharedStore::News read_since(Link::Session& session, const Head& head, Revision known,
                                           const Checkpoint& check_memory);

/// After `lock_head`. Every server is told when the transaction commits.
void write(Link::Session& session, Head head, const Change& change);

[[nodiscard]] ScenePage read_page(Link::Session& session, const std::string& after,
                                  std::size_t count);

[[nodiscard]] Store::Listing read_listing(Link::Session& session);

using Hear = decltype(SharedStore::Watcher::hear);

/// Calls `hear` for each of `scenes`.
void read_revisions(Connection& connection, const std::vector<std::string>& scenes,
                    const Checkpoint& checkpoint, const Hear& hear);

/// Calls `hear` with what `write` has told every server.
void read_notice(std::string_view payload, const Hear& hear);

}  // namespace hitscan::store::postgres
