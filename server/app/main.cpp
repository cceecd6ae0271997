#include <fmt/format.h>
#include <hwy/targets.h>
#include <malloc.h>
#include <sys/resource.h>
#include <tbb/global_control.h>

#include <chrono>
#include <csignal>
#include <exception>

#include "app/access.h"
#include "app/open_catalog.h"
#include "app/options.h"
#include "catalog/process_resources.h"
#include "rpc/log.h"
#include "transport/grpc/grpc_server.h"
#include "transport/http/http_server.h"
#include "transport/http/site.h"

namespace hitscan {
namespace {

/// Under the ten seconds that Docker waits before it kills.
constexpr std::chrono::seconds drain_time(8);

/// Call before any thread starts, so that all inherit the mask and `sigwait` gets each signal.
sigset_t block_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// A write to a closed log, or past a limit on file size, then fails like any other.
void survive_failed_writes() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

/// The usual soft limit of 1,024 open files is less than the watchers alone may need.
void allow_many_connections() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

/// Keeps the buffers of one batch for the next, which saves faulting their pages in again.
void tune_allocator() {
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 8 << 20);
}

api::Clock::duration in_ticks(double seconds) {
  return duration_cast<api::Clock::duration>(std::chrono::duration<double>(seconds));
}

/// Null if there is to be no HTTP.
std::unique_ptr<http::HttpServer> serve_http(const Options& options,
                                             const std::optional<api::Tls>& tls, http::Site& site) {
  if (!options.http_listen) return nullptr;
  try {
    auto server = std::make_unique<http::HttpServer>(
        *options.http_listen, tls, in_ticks(options.max_stall_seconds),
        [&](http::Exchange& exchange) { site.answer(exchange); });
    api::log_info("viewer and HTTP calls at " + server->url());
    return server;
  } catch (const std::runtime_error& error) {
    if (options.is_http_required) throw;
    api::log_warning(fmt::format("{} Going on with gRPC alone.", error.what()));
    return nullptr;
  }
}

void run(const Options& options) {
  api::start_log(options.log_format == "json" ? api::LogFormat::json : api::LogFormat::text,
                 options.log_level);
  survive_failed_writes();
  allow_many_connections();
  tune_allocator();
  if (options.no_avx512) hwy::DisableTargets(HWY_AVX2 - 1);  // Better targets have lower bits.
  const sigset_t stop_signals = block_stop_signals();
  const std::size_t threads = options.threads != 0 ? options.threads : usable_processors();
  const tbb::global_control thread_limit(tbb::global_control::max_allowed_parallelism, threads);

  const std::optional<api::Tls> tls = tls_for(options);
  MemoryBudget memory(options.max_memory != 0 ? options.max_memory : MemoryBudget::default_limit(),
                      in_ticks(options.max_query_seconds));
  const std::unique_ptr<Catalog> catalog = open_catalog(options, memory);
  api::Service service{{*catalog, memory, in_ticks(options.max_query_seconds)},
                       keys_for(options),
                       in_ticks(options.max_stall_seconds)};
  api::GrpcServer server(options.listen, tls, service, /*is_replica=*/options.database.has_value());
  http::Site site(service, {options.allowed_origins, options.allowed_hosts}, server.address());
  const std::unique_ptr<http::HttpServer> http_server = serve_http(options, tls, site);
  const char* const security = options.tls_client_ca.empty() ? ", over TLS" : ", over mutual TLS";
  api::log_info(fmt::format("listening on {} with {} threads and {} MiB{}", server.address(),
                            threads, memory.limit() >> 20, tls ? security : ""));

  int signal = 0;
  sigwait(&stop_signals, &signal);
  site.close();
  catalog->feed().close();
  api::log_info("stopping once the running calls have finished");
  const auto deadline = api::Clock::now() + drain_time;
  server.drain(drain_time);
  if (http_server) http_server->drain(deadline);
  api::log_info("stopped");
}

}  // namespace
}  // namespace hitscan

int main(int argc, char** argv) {
  try {
    const auto parsed = hitscan::parse_options(argc, argv);
    if (const int* exit_status = std::get_if<int>(&parsed)) return *exit_status;
    hitscan::run(std::get<hitscan::Options>(parsed));
    return 0;
  } catch (const std::exception& error) {
    hitscan::api::log_fatal(error.what());
    return 1;
  }
}
