#include "client/formats/zip_archive.h"

#include <zip.h>

#include <array>

#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

zip* open_archive(std::string_view bytes) {
  if (!ZipArchive::is_one(bytes)) throw ReadError("it is not a zip archive");
  zip_error_t error;
  zip_error_init(&error);
  zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
  zip* const archive =
      source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
  const bool lacks_directory = zip_error_code_zip(&error) == ZIP_ER_NOZIP;
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  if (archive != nullptr) return archive;
  zip_source_free(source);
  if (lacks_directory) throw ReadError("the file is cut short: its zip directory is missing");
  throw ReadError("the zip archive is cut short or damaged: {}", cause);
}

}  // namespace

ZipArchive::ZipArchive(std::string_view bytes)
    : archive_(open_archive(bytes), zip_discard), allowance_(bytes.size()) {
  for (zip_int64_t i = 0; i < zip_get_num_entries(archive_.get(), 0); ++i) {
    if (const char* const name = zip_get_name(archive_.get(), i, 0))
      entries_.emplace(entry_name(name), i);
  }
}

std::string ZipArchive::entry_name(std::string_view uri) {
  if (uri.starts_with("./")) uri.remove_prefix(1);
  if (uri.starts_with('/')) uri.remove_prefix(1);
  return lower_case(percent_decoded(uri));
}

std::vector<std::string> ZipArchive::entry_names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [name, index] : entries_) names.push_back(name);
  return names;
}

std::string ZipArchive::unpack(const std::string& name) {
  const auto entry = entries_.find(name);
  if (entry == entries_.end()) throw ReadError("the archive has no {}", excerpt(name));
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), entry->second, 0), zip_fclose);
  if (!file)
    throw ReadError("{} cannot be unpacked: {}", excerpt(name), zip_strerror(archive_.get()));

  // The size that the archive declares need not be true.
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const zip_int64_t size = zip_fread(file.get(), block.data(), block.size())) {
    if (size < 0)
      throw ReadError("{} cannot be unpacked: {}", excerpt(name), zip_file_strerror(file.get()));
    allowance_.spend(size);
    bytes.append(block.data(), size);
  }
  return bytes;
}

}  // namespace hitscan::formats
