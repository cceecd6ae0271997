#pragma once

#include <atomic>
#include <optional>
#include <span>
#include <string>

#include "handlers/handler_table.h"
#include "rpc/keys.h"
#include "rpc/metrics.h"

namespace hitscan::api {

/// Server-wide keys, stall timeout and metrics.
struct Service : Resources {
  Keys keys{};
  /// How long any call may wait for its caller.
  Clock::duration max_stall_time = max_query_time;
  std::atomic<std::size_t> long_calls = 0;
  std::atomic<std::size_t> watchers = 0;
  Metrics metrics{};
};

/// `handler_table`, and reflection: every call that a server answers, but for health checks.
[[nodiscard]] std::span<const Method> call_table();

/// Takes a call from its key to its line in the log. Returns why it failed, if it did.
[[nodiscard]] std::optional<Failure> serve(const Method& method, Service& service,
                                           Transport& transport);

}  // namespace hitscan::api
