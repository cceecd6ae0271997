#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hitscan::formats {

/// A text for each index, all in one block. Those after the last that is set are empty, and free.
class TextColumn {
 public:
  /// Indices must rise.
  void set(std::size_t index, std::string_view text) {
    if (text.empty()) return;
    ends_.resize(index, texts_.size());
    texts_ += text;
    ends_.push_back(texts_.size());
  }

  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    if (index >= ends_.size()) return {};
    const std::size_t start = index == 0 ? 0 : ends_[index - 1];
    return std::string_view(texts_).substr(start, ends_[index] - start);
  }

 private:
  std::string texts_;
  std::vector<std::size_t> ends_;
};

/// A feature, a row or a geometry of a file, as its author knows it.
struct Record {
  /// Features count from 0, whatever their ids. Rows and lines count from 1, as in an editor.
  std::uint32_t number = 0;
  std::string_view id = {};
  std::string_view name = {};
  /// The members of a JSON object, without its braces.
  std::string_view properties = {};
};

/// Which record each segment of a file came from.
class Records {
 public:
  /// What the numbers count: "feature", "row" or "line". Empty if the segments are from no file.
  std::string_view noun;

  /// Gives `record` those of the first `segments` that have none yet.
  void add(const Record& record, std::size_t segments) {
    if (segments == segment_count()) return;
    ids_.set(ends_.size(), record.id);
    names_.set(ends_.size(), record.name);
    properties_.set(ends_.size(), record.properties);
    numbers_.push_back(record.number);
    ends_.push_back(static_cast<std::uint32_t>(segments));
  }

  [[nodiscard]] std::size_t segment_count() const { return ends_.empty() ? 0 : ends_.back(); }

  /// Throws `std::out_of_range` if there is no such segment.
  [[nodiscard]] Record of_segment(std::size_t segment) const {
    const std::size_t index = std::ranges::upper_bound(ends_, segment) - ends_.begin();
    return {numbers_.at(index), ids_[index], names_[index], properties_[index]};
  }

 private:
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> ends_;
  TextColumn ids_;
  TextColumn names_;
  TextColumn properties_;
};

}  // namespace hitscan::formats
