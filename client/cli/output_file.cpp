#include "client/cli/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

namespace hitscan::cli {

OutputFile::OutputFile(std::filesystem::path path)
    : path_(std::move(path)),
      draft_(path_.parent_path() / (".hitscan-draft-" + std::to_string(getpid()))),
      stream_(draft_, std::ios::binary) {
  require_good();
}

OutputFile::~OutputFile() {
  std::error_code gone_already;
  std::filesystem::remove(draft_, gone_already);
}

void OutputFile::write(std::string_view bytes) {
  stream_ << bytes;
  require_good();
}

void OutputFile::finish() {
  stream_.close();
  require_good();
  std::error_code error;
  std::filesystem::rename(draft_, path_, error);
  if (error) throw std::system_error(error, "cannot write " + path_.string());
}

void OutputFile::require_good() const {
  if (stream_) return;
  throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
}

}  // namespace hitscan::cli
