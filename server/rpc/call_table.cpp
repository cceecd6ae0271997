#include "rpc/call_table.h"

#include <absl/cleanup/cleanup.h>

#include <exception>
#include <new>
#include <vector>

#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "rpc/log.h"

namespace hitscan::api {
namespace {

std::vector<Method> make_table() {
  std::vector<Method> table(handler_table().begin(), handler_table().end());
  // The two versions are the same on the wire.
  for (const char* service :
       {"grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"}) {
    table.push_back({service, "ServerReflectionInfo", CallKind::quick_query, reflect});
  }
  return table;
}

/// A status travels in a header, at up to three bytes for each of its own. A client drops the call
/// if its headers pass 8 KiB. The middle goes, since a cause comes first and a way around it last.
std::string shortened(std::string message) {
  constexpr std::size_t kept_at_each_end = 1200;
  if (message.size() <= 2 * kept_at_each_end) return message;
  const auto start_of_letter = [&](std::size_t place) {
    while ((message[place] & 0xc0) == 0x80) ++place;
    return place;
  };
  const std::size_t cut = start_of_letter(kept_at_each_end);
  return message.replace(cut, start_of_letter(message.size() - kept_at_each_end) - cut, "...");
}

MemoryBudget::Lane lane_of(CallKind kind) {
  using enum MemoryBudget::Lane;
  if (kind == CallKind::quick_query || kind == CallKind::watch) return none;
  if (kind == CallKind::picture) return pictures;
  return kind == CallKind::edit ? edits : queries;
}

/// A viewer drops a picture that it no longer needs, and a watch has no other way to end.
bool is_ordinary_end(CallKind kind, Failure::Code code) {
  if (code == Failure::Code::cancelled) return kind != CallKind::edit;
  return kind == CallKind::watch && code == Failure::Code::unavailable;
}

std::optional<Failure> run(const Method& method, Service& service, Transport& transport) {
  const std::size_t slots = method.kind == CallKind::quick_query ? 0 : 1;
  const bool is_watch = method.kind == CallKind::watch;
  std::atomic<std::size_t>& open = is_watch ? service.watchers : service.long_calls;
  const std::size_t most = is_watch ? limits::watchers : limits::long_calls;
  try {
    service.keys.require(method.kind == CallKind::edit ? Access::write : Access::read,
                         transport.authorization());
    const bool is_crowded = (open += slots) > most;
    const absl::Cleanup leave = [&] { open -= slots; };
    if (slots > 0 && is_crowded) {
      return Failure(Failure::Code::resource_exhausted,
                     fmt::format("the server is at its limit of {} {} at once; try again later",
                                 most, is_watch ? "watchers" : "edits, batches and streams"));
    }
    Call(service, transport, /*has_time_limit=*/method.kind != CallKind::edit, lane_of(method.kind))
        .run(method.handle);
    return std::nullopt;
  } catch (const Failure& failure) {
    return failure;
  } catch (const std::bad_alloc&) {
    return Failure(Failure::Code::resource_exhausted, "the server is out of memory");
  } catch (const std::exception& error) {
    return Failure(Failure::Code::internal, error.what(), Failure::Blame::server);
  }
}

}  // namespace

std::span<const Method> call_table() {
  static const std::vector<Method> table = make_table();
  return table;
}

std::optional<Failure> serve(const Method& method, Service& service, Transport& transport) {
  const Clock::time_point start = Clock::now();
  std::optional<Failure> failure = run(method, service, transport);
  if (failure) failure = Failure(failure->code(), shortened(failure->what()), failure->blame());
  const Failure* const cause = failure ? &*failure : nullptr;
  const Clock::duration time = Clock::now() - start;
  service.metrics.count_call(method, cause, time);
  const bool is_routine = !failure || is_ordinary_end(method.kind, failure->code());
  if (!is_routine || logs_every_call())
    log_call(method.path, transport.peer(), cause, time, is_routine);
  return failure;
}

}  // namespace hitscan::api
