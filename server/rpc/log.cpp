#include "rpc/log.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "compat/protobuf.h"

namespace hitscan::api {
namespace {

/// In ASCII alone.
std::string to_json(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
}

/// With an escape for each character that could end a line, drive a terminal or turn text around.
std::string to_printable(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  std::string printable;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    const bool is_escape = quoted[i] == '\\';
    if (is_escape && quoted[++i] != '"') printable += '\\';
    printable += quoted[i];
  }
  return printable;
}

/// The pattern flag %*: an entry's text, made safe for the format.
class SafeText final : public spdlog::custom_flag_formatter {
 public:
  explicit SafeText(LogFormat format) : format_(format) {}

  void format(const spdlog::details::log_msg& entry, const std::tm& /*time*/,
              spdlog::memory_buf_t& line) override {
    const std::string_view text(entry.payload.data(), entry.payload.size());
    line.append(format_ == LogFormat::json ? to_json(text) : to_printable(text));
  }

  [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
    return std::make_unique<SafeText>(format_);
  }

 private:
  LogFormat format_;
};

std::shared_ptr<spdlog::logger> make_logger(LogFormat format, const std::string& pattern) {
  auto logger =
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  auto formatter = std::make_unique<spdlog::pattern_formatter>(spdlog::pattern_time_type::utc);
  formatter->add_flag<SafeText>('*', format).set_pattern(pattern);
  logger->set_formatter(std::move(formatter));
  return logger;
}

/// Takes the members of a JSON object. Null for a log in text.
std::shared_ptr<spdlog::logger> members_logger;

}  // namespace

void start_log(LogFormat format, const std::string& level) {
  const std::string time = "%Y-%m-%dT%H:%M:%S.%eZ";
  if (format == LogFormat::json) {
    const std::string start = R"({"time":")" + time + R"(","level":"%l",)";
    spdlog::set_default_logger(make_logger(format, start + R"("message":%*})"));
    members_logger = make_logger(format, start + "%v}");
    members_logger->set_level(spdlog::level::from_str(level));
  } else {
    spdlog::set_default_logger(make_logger(format, time + " %^%l%$ %*"));
  }
  spdlog::set_level(spdlog::level::from_str(level));
  compat::route_protobuf_log<log_detail>();
}

bool logs_every_call() { return spdlog::should_log(spdlog::level::debug); }

void log_call(std::string_view method, std::string_view peer, const Failure* failure,
              std::chrono::duration<double, std::milli> time, bool is_routine) {
  const char* const status = failure != nullptr ? name_of(failure->code()) : "OK";
  const std::string_view cause = failure != nullptr ? failure->what() : "";
  auto level = spdlog::level::debug;
  if (failure != nullptr && !is_routine) {
    level = failure->blame() == Failure::Blame::server ? spdlog::level::err : spdlog::level::warn;
  }
  if (members_logger) {
    members_logger->log(level, R"("method":"{}","status":"{}","ms":{:.3f},"peer":{},"message":{})",
                        method, status, time.count(), to_json(peer), to_json(cause));
  } else {
    spdlog::log(level, "{} {} in {:.3f} ms from {}{}{}", method, status, time.count(), peer,
                cause.empty() ? "" : ": ", cause);
  }
}

void log_detail(std::string_view library, std::string_view message) {
  spdlog::debug("{}: {}", library, message);
}

void log_info(std::string_view message) { spdlog::info("{}", message); }

void log_warning(std::string_view message) { spdlog::warn("{}", message); }

void log_fatal(std::string_view message) { spdlog::error("{}", message); }

}  // namespace hitscan::api
