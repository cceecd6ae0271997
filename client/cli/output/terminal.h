#pragma once

#include <fmt/format.h>
#include <google/protobuf/message.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/omissions.h"
#include "hitscan/v1/geometry.pb.h"

/// How things are written for a person.
namespace hitscan::cli {

/// With an escape such as \x1b for each character that could drive a terminal, end a line or
/// turn the text around.
[[nodiscard]] std::string printable(std::string_view text);

/// The same document, with those characters as escapes such as \u009b. It must be on one line.
[[nodiscard]] std::string printable_json(std::string_view json);

/// The shortest text that reads back as the same value.
[[nodiscard]] std::string number(double value);

/// "1, 2.5, -3".
[[nodiscard]] std::string numbers(const v1::Vec3& vector);

/// The same, for one entry of a column of x, y, z.
template <class Value>
[[nodiscard]] std::string triple_at(const google::protobuf::RepeatedField<Value>& values,
                                    int index) {
  const Value zero = 0;  // Adding it turns -0 into 0.
  return fmt::format("{}, {}, {}", values.at(3 * index) + zero, values.at(3 * index + 1) + zero,
                     values.at(3 * index + 2) + zero);
}

/// "12,345".
[[nodiscard]] std::string grouped(std::uint64_t count);

/// "1 mesh", "12,345 meshes".
[[nodiscard]] std::string counted(std::uint64_t count, std::string_view noun);

using Table = std::vector<std::vector<std::string>>;

/// A line for each row, with the cells made printable and lined up.
[[nodiscard]] std::string format_table(const Table& rows, std::string_view indent = "");

/// One to a line.
void print_ids(const google::protobuf::RepeatedPtrField<std::string>& ids);

void print_json(const google::protobuf::Message& message);

/// Throws if what was printed cannot be written, as on a full disk.
void flush_stdout();

/// One printable line on standard error.
void print_notice(std::string_view text);

void print_omissions(std::string_view file, const formats::Omissions& left_out);

}  // namespace hitscan::cli
