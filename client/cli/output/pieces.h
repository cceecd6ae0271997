#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/lines/line_work.h"

namespace hitscan::cli {

struct SourcedPiece {
  std::size_t number = 0;
  std::span<const double> coords;
  /// Empty if no point has a height. Otherwise one for each, or NaN.
  std::span<const double> heights;
  std::uint32_t from_node = 0;
  std::uint32_t to_node = 0;
  /// Each once, though several of its lines may run along the piece.
  std::vector<formats::Record> sources;
};

/// The server's answer to `split`, in terms of the file's records.
class SplitResult {
 public:
  /// Both outlive this.
  SplitResult(const formats::LineWork& lines, const v1::SplitSegmentsResponse& answer);

  [[nodiscard]] const formats::LineWork& lines() const { return lines_; }
  [[nodiscard]] std::string_view noun() const { return lines_.records.noun; }
  [[nodiscard]] std::size_t count() const { return answer_.source_counts_size(); }
  [[nodiscard]] std::span<const double> coords() const;
  [[nodiscard]] std::span<const std::uint32_t> collapsed() const;

  [[nodiscard]] formats::Record record_of(std::uint32_t line) const;
  [[nodiscard]] std::span<const double> start_of(std::uint32_t line) const;
  [[nodiscard]] std::string label(const std::vector<formats::Record>& records) const;

  /// Whether an attribute is the record's id or name, and is called that. Every output has those of
  /// all sources in fields of their own.
  [[nodiscard]] bool is_id_or_name(const formats::Attribute& attribute,
                                   const formats::Record& record) const;

  void for_each(const std::function<void(const SourcedPiece&)>& use) const;

  /// The records that differ from the first source of a piece that they share, in their heights or
  /// attributes. Each comes once, in the file's order.
  [[nodiscard]] std::vector<formats::Record> overruled() const;

  [[nodiscard]] std::string summary() const;

 private:
  [[nodiscard]] std::size_t line_count() const;

  const formats::LineWork& lines_;
  const v1::SplitSegmentsResponse& answer_;
  /// Of each line. Empty if every line is one segment.
  std::vector<std::uint32_t> first_points_;
};

}  // namespace hitscan::cli
