#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/unpacking_allowance.h"

struct zip;

namespace hitscan::formats {

/// A zip file in memory, which must outlive this. Each call throws `ReadError`.
class ZipArchive {
 public:
  explicit ZipArchive(std::string_view bytes);

  [[nodiscard]] static bool is_one(std::string_view bytes) { return bytes.starts_with("PK"); }

  /// One spelling for all the URIs of an entry: decoded, in lower case, with no leading / or ./
  [[nodiscard]] static std::string entry_name(std::string_view uri);

  [[nodiscard]] std::vector<std::string> entry_names() const;

  [[nodiscard]] std::string unpack(const std::string& name);

 private:
  std::unique_ptr<zip, void (*)(zip*)> archive_;
  std::map<std::string, std::uint64_t> entries_;
  UnpackingAllowance allowance_;
};

}  // namespace hitscan::formats
