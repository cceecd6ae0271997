#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace hitscan::test {

/// A new empty folder, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  [[nodiscard]] std::string read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

struct Command {
  /// The program's path, then its arguments.
  std::vector<std::string> arguments;
  /// As NAME=value. The program inherits no HITSCAN_ variable but these.
  std::vector<std::string> environment{};
  std::string input{};
};

struct Outcome {
  /// As a shell gives it: 128 + n for signal n.
  int status;
  std::string out;
  std::string err;
};

/// A running program. It is killed if it outlives this object.
class Process {
 public:
  explicit Process(Command command);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool is_running();
  void signal(int number);

  /// What it has written to standard error so far.
  [[nodiscard]] std::string err() const { return folder_.read("err"); }

  Outcome wait();

 private:
  void reap(int options);

  ScratchFolder folder_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

inline Outcome run(Command command) { return Process(std::move(command)).wait(); }

}  // namespace hitscan::test
