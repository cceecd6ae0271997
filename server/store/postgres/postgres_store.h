#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "store/shared_store.h"

namespace hitscan {

/// Is told why the database has gone away, and with no cause that it is back.
using OnAbsence = std::function<void(const std::optional<std::string>& cause)>;

/// The store in the database at a postgresql:// URL, whose tables it makes or migrates. Throws
/// `std::runtime_error` if it cannot. No message holds the password.
[[nodiscard]] std::unique_ptr<SharedStore> open_postgres_store(
    const std::string& url, OnAbsence on_absence = [](const auto& /*cause*/) {});

}  // namespace hitscan
