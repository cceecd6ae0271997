#include "client/formats/program.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

namespace hitscan::formats {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File own(std::FILE* file) {
  if (file == nullptr) throw std::system_error(errno, std::generic_category());
  return {file, std::fclose};
}

void read_all(const File& file, const std::function<void(std::string_view)>& use) {
  std::array<char, 1 << 16> block{};
  while (std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    use({block.data(), std::fread(block.data(), 1, block.size(), file.get())});
  }
}

/// Closes `out`, so that the program alone holds it.
pid_t spawn(std::vector<std::string>& arguments, File out, const File& err) {
  std::vector<char*> argv(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, fileno(out.get()), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(err.get()), STDERR_FILENO);
  pid_t id = 0;
  const int error = posix_spawnp(&id, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), arguments[0]);
  return id;
}

}  // namespace

ProgramOutcome run_program(std::vector<std::string> arguments, std::chrono::seconds processor_time,
                           const std::function<void(std::string_view)>& on_output) {
  const File err = own(std::tmpfile());
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  const File out = own(fdopen(ends[0], "r"));
  const pid_t id = spawn(arguments, own(fdopen(ends[1], "w")), err);
  const auto seconds = static_cast<rlim_t>(processor_time.count());
  const rlimit time_limit{seconds, seconds + 1};
  const rlimit no_core_file{};
  prlimit(id, RLIMIT_CPU, &time_limit, nullptr);
  prlimit(id, RLIMIT_CORE, &no_core_file, nullptr);
  int status = 0;
  try {
    read_all(out, on_output);
  } catch (...) {
    kill(id, SIGKILL);
    waitpid(id, &status, 0);
    throw;
  }
  const bool has_ended = waitpid(id, &status, 0) == id;
  ProgramOutcome outcome{has_ended && status == 0,
                         WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU, ""};
  if (std::fseek(err.get(), 0, SEEK_SET) == 0) {
    read_all(err, [&](std::string_view text) { outcome.messages += text; });
  }
  return outcome;
}

}  // namespace hitscan::formats
