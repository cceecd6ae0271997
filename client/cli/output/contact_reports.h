#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands/line_io.h"

namespace hitscan::cli {

/// What `segments` asked, and how much it has found.
struct ContactSearch {
  v1::IntersectSegmentsRequest request;
  /// Of a, then b, if that is another file.
  std::array<formats::Records, 2> records;
  std::string crs;
  bool is_geographic = false;
  std::map<int, std::uint64_t> counts;
  std::uint64_t interior_count = 0;

  /// Whether --check lists a contact as INTERIOR: a JOIN at an inner vertex of a line.
  [[nodiscard]] bool is_interior(const v1::Intersection& row) const;

  /// "CROSS", or "INTERIOR".
  [[nodiscard]] std::string_view kind_of(const v1::Intersection& row) const;

  /// The kinds of contact that the request can give.
  [[nodiscard]] std::vector<v1::Contact> kinds() const;
  [[nodiscard]] std::uint64_t count_of(v1::Contact kind) const;

  /// "3 segments: 1 CROSS, 0 TOUCH, 0 JOIN, 0 OVERLAP", and a line's end.
  [[nodiscard]] std::string summary() const;
};

/// Writes intersections as they come, so that they may be of any number.
class ContactReport {
 public:
  virtual ~ContactReport() = default;
  virtual void add(const v1::IntersectSegmentsResponse& rows) = 0;
  virtual void finish() = 0;
};

[[nodiscard]] std::unique_ptr<ContactReport> make_report(ResultFormat format,
                                                         const ContactSearch& search, Output& out);

/// One IntersectSegmentsResponse.
[[nodiscard]] std::unique_ptr<ContactReport> make_protobuf_report(Output& out);

}  // namespace hitscan::cli
