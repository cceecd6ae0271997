#include "client/cli/flags/arguments.h"
#include "client/cli/output/diagnosis.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

constexpr int answered = 0;
constexpr int failed = 1;
constexpr int wrong_usage = 2;
constexpr int check_failed = 3;

int run_invocation(const Invocation& invocation) {
  std::optional<CheckFailure> failure;
  try {
    std::visit([&](const auto& command) { run(command, invocation.settings); }, invocation.command);
  } catch (const RpcError& error) {
    const auto [cause, remedy] = diagnose(error, invocation.settings.connection, grpc_log());
    print_notice(cause);
    if (!remedy.empty()) print_notice(remedy);
    return failed;
  } catch (const CheckFailure& caught) {
    failure = caught;
  }
  flush_stdout();
  if (!failure) return answered;
  print_notice(failure->what());
  return check_failed;
}

}  // namespace
}  // namespace hitscan::cli

int main(int argc, char** argv) {
  namespace cli = hitscan::cli;
  cli::capture_library_logs();
  try {
    const auto invocation = cli::parse_arguments({argv + 1, argv + argc});
    return invocation ? cli::run_invocation(*invocation) : cli::answered;
  } catch (const std::invalid_argument& error) {  // A UsageError, or a camera that cannot be.
    cli::print_notice(error.what());
    cli::print_notice("--help, before or after a command, shows its usage and an example");
    return cli::wrong_usage;
  } catch (const std::exception& error) {
    cli::print_notice(error.what());
    return cli::failed;
  }
}
