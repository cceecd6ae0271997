#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hitscan::formats {

/// A text file's bytes, less any byte-order mark. Throws `ReadError` if the mark is not UTF-8's.
[[nodiscard]] std::string_view as_text(std::string_view bytes);

/// With U+FFFD for whatever is not UTF-8, as a protobuf string must be.
[[nodiscard]] std::string valid_utf8(std::string_view bytes);

[[nodiscard]] std::string lower_case(std::string_view text);

[[nodiscard]] std::string_view trim(std::string_view text);

/// Removes the first line from `text`, and returns it without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text);

/// Removes the first word from `text`, and returns it. Empty if there is none.
std::string_view take_word(std::string_view& text);

/// The nearest double, if all of `text` is a decimal number, `inf` or `nan`.
[[nodiscard]] std::optional<double> parse_any_number(std::string_view text);

/// The nearest double, if all of `text` is a finite decimal number.
[[nodiscard]] std::optional<double> parse_number(std::string_view text);

/// `parse_any_number`, for one of a list that spaces part. A comma there can only be a decimal
/// mark: some programs write that of their locale.
[[nodiscard]] std::optional<double> parse_listed_number(std::string_view word);

/// A finite `parse_listed_number`.
[[nodiscard]] std::optional<double> parse_decimal(std::string_view word);

[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

/// A count or an index. Throws `ReadError`, which says that `text` is not `what`.
[[nodiscard]] std::uint32_t index_from(std::string_view text, std::string_view what);

/// `parse_decimal`, or throws `ReadError`.
[[nodiscard]] double coordinate_from(std::string_view text);

/// The name that a URI stands for: %20 is a space.
[[nodiscard]] std::string percent_decoded(std::string_view uri);

/// In quotation marks, and cut to a length that suits a message.
[[nodiscard]] std::string excerpt(std::string_view text);

}  // namespace hitscan::formats
