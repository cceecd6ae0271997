#include "client/cli/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <string>
#include <system_error>
#include <utility>

namespace hitscan::cli {

// A process id would not do in the draft's name: containers that share a folder repeat them.
OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(absolute(path_).replace_filename(".hitscan-draft-" +
                                              std::to_string(std::random_device()()))),
      stream_(std::fopen(draft_.c_str(), "wbx")) {
  require(stream_ != nullptr);
}

OutputFile::~OutputFile() {
  std::fclose(stream_);
  std::remove(draft_.c_str());
}

void OutputFile::write(std::string_view bytes) {
  require(std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
}

void OutputFile::finish() {
  require(std::fflush(stream_) == 0 && fsync(fileno(stream_)) == 0);
  require(std::rename(draft_.c_str(), path_.c_str()) == 0);
  const int folder = open(draft_.parent_path().c_str(), O_RDONLY);
  require(folder >= 0 && fsync(folder) == 0 && close(folder) == 0);
}

void OutputFile::require(bool succeeded) const {
  if (succeeded) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace hitscan::cli
