#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/unpacking_allowance.h"

/// The tree of records that binary and text FBX share. It points into the file's bytes, and a
/// value is decoded only when asked for. Each call throws `ReadError`.
namespace hitscan::formats {

struct FbxValue {
  /// The binary form's letter for the type, or one of the two below.
  char type = 0;
  std::string_view bytes{};
  /// Of an array.
  std::uint32_t count = 0;
  bool is_deflated = false;

  static constexpr char word = 'w';
  static constexpr char text_array = '*';

  [[nodiscard]] double number() const;
  [[nodiscard]] std::int64_t integer() const;
  /// A string as it is, or a number written out. Empty for anything else.
  [[nodiscard]] std::string as_text() const;
  [[nodiscard]] std::vector<double> numbers(UnpackingAllowance& allowance) const;
};

struct FbxRecord {
  std::string_view name;
  std::vector<FbxValue> values;
  std::vector<FbxRecord> children;

  /// The first of that name, or else a record that has nothing.
  [[nodiscard]] const FbxRecord& child(std::string_view child_name) const;

  [[nodiscard]] const FbxValue& value(std::size_t index) const;

  /// The numbers of a child. Empty if there is none of that name.
  [[nodiscard]] std::vector<double> array(std::string_view child_name,
                                          UnpackingAllowance& allowance) const {
    const FbxRecord& found = child(child_name);
    return found.values.empty() ? std::vector<double>() : found.values[0].numbers(allowance);
  }

  /// Empty if there is no such value.
  [[nodiscard]] std::string_view text(std::size_t index = 0) const {
    return index < values.size() ? values[index].bytes : std::string_view();
  }
};

/// A record whose children are the file's sections.
[[nodiscard]] FbxRecord parse_fbx(std::string_view bytes);

}  // namespace hitscan::formats
