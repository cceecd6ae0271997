#pragma once

#include "store/postgres/connection_pool.h"
#include "store/shared_store.h"

/// The statements that read and write scenes in the tables of schema.h.
namespace hitscan::store::postgres {

/// A scene's row. All but `highest_removed` are 0 if it has none.
struct Head {
  std::int64_t number = 0;
  Version version;
  Revision highest_removed = 0;
  SceneOptions options{};
};

/// Throws `Error` if the tables are of another format, or are still being restored.
[[nodiscard]] Head read_head(ConnectionPool::Session& session, std::string_view scene);

/// Waits until no other transaction has the scene, and keeps it until this one ends.
[[nodiscard]] Head lock_head(ConnectionPool::Session& session, std::string_view scene);

/// As `SharedStore::since`. The scene must not change between `read_head` and this.
[[nodiscard]] SharedStore::Delta read_since(ConnectionPool::Session& session, const Head& head,
                                            Version known, const CancellationCheck& check_memory);

/// After `lock_head`, and otherwise as `SharedStore::Turn::commit`. Every server is told when the
/// transaction commits.
Version write(ConnectionPool::Session& session, Head head, const Change& change, Version parent);

[[nodiscard]] ScenePage read_page(ConnectionPool::Session& session, const std::string& after,
                                  std::size_t count);

[[nodiscard]] Store::Listing read_listing(ConnectionPool::Session& session);

using Hear = decltype(SharedStore::Watcher::hear);

/// Calls `hear` for each of `scenes`.
void read_versions(Connection& connection, const std::vector<std::string>& scenes,
                   const CancellationCheck& check_cancelled, const Hear& hear);

/// Calls `hear` with what `write` has told every server.
void read_notice(std::string_view payload, const Hear& hear);

}  // namespace hitscan::store::postgres
