#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "failure.h"

/// The server's log, on standard error. Each entry is one line, whatever text it quotes.
namespace hitscan::api {

enum class LogFormat : std::uint8_t { text, json };

/// Sets up spdlog's default logger, and sends Protocol Buffers' own complaints there too.
/// `level` is as spdlog names them.
void start_log(LogFormat format, const std::string& level);

/// Whether calls that succeed are logged.
[[nodiscard]] bool logs_every_call();

/// `failure` is null for a call that succeeded. One that `is_routine` is logged only for debugging.
void log_call(std::string_view method, std::string_view peer, const Failure* failure,
              std::chrono::duration<double, std::milli> time, bool is_routine = false);

/// What a library has to say. It is of use only in a search for a fault.
void log_detail(std::string_view library, std::string_view message);

void log_info(std::string_view message);
void log_warning(std::string_view message);

/// Why the server stops.
void log_fatal(std::string_view message);

}  // namespace hitscan::api
