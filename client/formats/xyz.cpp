#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

using Cells = std::vector<std::string_view>;

void split_at(char mark, std::string_view line, Cells& cells) {
  cells.clear();
  for (std::size_t first = 0, end = 0; end != std::string_view::npos; first = end + 1) {
    end = line.find(mark, first);
    cells.push_back(trim(line.substr(first, end - first)));
  }
}

/// Semicolons part them if there are any, or else spaces, or else commas. Any other comma is a
/// decimal mark.
void split_cells(std::string_view line, Cells& cells) {
  if (line.find(';') != std::string_view::npos) return split_at(';', line, cells);
  cells.clear();
  std::string_view rest = line;
  for (auto word = take_word(rest); !word.empty(); word = take_word(rest)) cells.push_back(word);
  const auto is_parted = [](std::string_view word) {
    return word.ends_with(',') || std::ranges::count(word, ',') > 1;
  };
  if (std::ranges::any_of(cells, is_parted)) split_at(',', line, cells);
}

/// The columns' names in lower case, without quotation marks or units.
std::vector<std::string> column_names(std::string_view line) {
  Cells cells;
  if (const std::size_t mark = line.find_first_of(";\t,"); mark != std::string_view::npos) {
    split_at(line[mark], line, cells);
  } else {
    split_cells(line, cells);
  }
  std::vector<std::string> names;
  for (const std::string_view cell : cells) {
    if (cell.starts_with('(') || cell.starts_with('[')) continue;
    std::string name(cell.substr(0, cell.find_first_of("([")));
    std::erase(name, '"');
    names.push_back(lower_case(trim(name)));
  }
  return names;
}

class XyzReader {
 public:
  explicit XyzReader(ModelBuilder& model) : model_(model) {}

  void read(std::string_view text) && {
    Cells cells;
    std::size_t number = 0;
    for (std::string_view rest = text; !rest.empty();) try {
        ++number;
        model_.note_progress(rest.size(), text.size());
        const std::string_view line = trim(take_line(rest));
        const std::size_t start = std::min(line.find_first_not_of("#/"), line.size());
        split_cells(line.substr(start), cells);
        if (cells.empty() ||
            (row_count_ == 0 && read_heading(line.substr(start), cells, start > 0)) || start > 0)
          continue;
        read_point(cells);
      } catch (const ReadError& error) {
        throw ReadError("line {}: {}", number, error.what());
      }
    if (declared_ && *declared_ != row_count_) {
      throw ReadError("the file declares {} points, but holds {}", *declared_, row_count_);
    }
    Primitives primitives;
    primitives.share(std::move(positions_));
    model_.place("", model_.add_meshes("", std::move(primitives)));
  }

 private:
  /// A count of the points, or the names of the columns.
  bool read_heading(std::string_view line, const Cells& cells, bool is_comment) {
    if (!is_comment && cells.size() == 1 && parse_integer(cells[0])) {
      declared_ = parse_integer(cells[0]);
      return true;
    }
    const auto is_number = [](std::string_view cell) {
      return parse_listed_number(cell).has_value();
    };
    if (std::ranges::any_of(cells, is_number)) return false;
    const std::vector<std::string> names = column_names(line);
    std::array<std::size_t, 3> named{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      named[axis] = std::ranges::find(names, std::string(1, "xyz"[axis])) - names.begin();
    }
    if (std::ranges::max(named) < names.size() && named != columns_) {
      columns_ = named;
      named_count_ = names.size();
    }
    return true;
  }

  void read_point(const Cells& cells) {
    if (cells.size() <= std::ranges::max(columns_)) {
      throw ReadError("a point needs x, y and z, but the line has {} values", cells.size());
    }
    if (named_count_ && *named_count_ != cells.size()) {
      throw ReadError("the header names {} columns, but the line has {}", *named_count_,
                      cells.size());
    }
    ++row_count_;
    const auto is_nan = [&](std::size_t column) {
      return std::isnan(parse_any_number(cells[column]).value_or(0));
    };
    if (std::ranges::any_of(columns_, is_nan)) return model_.leave_out("missing point");
    for (const std::size_t column : columns_) positions_.Add(coordinate_from(cells[column]));
  }

  ModelBuilder& model_;
  std::array<std::size_t, 3> columns_{0, 1, 2};
  /// Of a header that has moved `columns_`.
  std::optional<std::size_t> named_count_;
  std::optional<std::int64_t> declared_;
  std::int64_t row_count_ = 0;
  google::protobuf::RepeatedField<double> positions_;
};

}  // namespace

void read_xyz(std::string_view bytes, ModelBuilder& model) {
  XyzReader(model).read(as_text(bytes));
}

}  // namespace hitscan::formats
