#pragma once

#include <filesystem>
#include <memory>

#include "store/store.h"

namespace hitscan {

/// The store in a folder, which it creates if need be, and holds against other servers.
///
/// Every record is checked before any file is written. So a store that is damaged, foreign, newer
/// or in use is left as it is, and `std::runtime_error` says which.
[[nodiscard]] std::unique_ptr<Store> open_sqlite_store(const std::filesystem::path& folder);

}  // namespace hitscan
