#include "client/formats/fbx/records.h"

#include <zlib.h>

#include <algorithm>
#include <string>

#include "client/formats/binary_number.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view binary_mark = "Kaydara FBX Binary";

/// Files need fewer than ten levels.
void require_shallow(int depth) {
  constexpr int deepest = 64;
  if (depth > deepest) throw ReadError("its records nest more than {} deep", deepest);
}

constexpr std::string_view how_to_convert =
    "export it as FBX 2011 or later, or convert it with: FBX2glTF --binary --input FILE.fbx";

void require_version_7(std::int64_t version) {
  if (version >= 7000 && version < 8000) return;
  throw ReadError("it is FBX {}, not 7; {}", version / 1000, how_to_convert);
}

/// Of a number, or of each in an array, whose letter is in lower case. 0 for any other type.
std::size_t size_of(char type) {
  if ("BCZbc"sv.find(type) != std::string_view::npos) return 1;
  if (type == 'Y') return 2;
  if ("FIfi"sv.find(type) != std::string_view::npos) return 4;
  return "DLdl"sv.find(type) != std::string_view::npos ? 8 : 0;
}

class BinaryParser {
 public:
  explicit BinaryParser(std::string_view bytes) : bytes_(bytes) {}

  FbxRecord parse() && {
    take(binary_mark.size());
    const std::string_view mark_end = take(5);
    if (!mark_end.starts_with("  \0\x1A"sv)) {
      throw ReadError("its binary header is damaged, as by being saved as text");
    }
    if (mark_end.back() == 1) throw ReadError("it is a big-endian FBX; {}", how_to_convert);
    const auto version = take_number<std::uint32_t>();
    require_version_7(version);
    has_long_offsets_ = version >= 7500;
    FbxRecord file;
    while (take_record(file, 0)) {
    }
    return file;
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > bytes_.size() - at_) throw ReadError("the file is cut short");
    at_ += size;
    return bytes_.substr(at_ - size, size);
  }

  template <class Number>
  Number take_number() {
    return binary_number<Number>(take(sizeof(Number)));
  }

  std::uint64_t take_offset() {
    return has_long_offsets_ ? take_number<std::uint64_t>() : take_number<std::uint32_t>();
  }

  /// False at the record of zeros that ends a list.
  bool take_record(FbxRecord& parent, int depth) {
    require_shallow(depth);
    const std::uint64_t end = take_offset();
    const std::uint64_t values = take_offset();
    take_offset();  // The size of the values.
    const std::string_view name = take(take_number<std::uint8_t>());
    if (end == 0) return false;
    if (end > bytes_.size())
      throw ReadError("the file is cut short in its record {}", excerpt(name));

    FbxRecord& record = parent.children.emplace_back();
    record.name = name;
    while (record.values.size() < values) record.values.push_back(take_value());
    while (at_ < end && take_record(record, depth + 1)) {
    }
    if (at_ != end) throw ReadError("the record {} does not end where it says", excerpt(name));
    return true;
  }

  FbxValue take_value() {
    const char type = take(1)[0];
    if (type == 'S' || type == 'R') return {type, take(take_number<std::uint32_t>())};
    if (size_of(type) == 0) throw ReadError("byte {} is not a type of value", at_ - 1);
    if (type < 'a') return {type, take(size_of(type))};
    const auto count = take_number<std::uint32_t>();
    const bool is_deflated = take_number<std::uint32_t>() != 0;
    return {type, take(take_number<std::uint32_t>()), count, is_deflated};
  }

  std::string_view bytes_;
  std::size_t at_ = 0;
  bool has_long_offsets_ = false;
};

/// A record is `Name: value, value { records }`, and an array is `*3 { a: 1,2,3 }`.
class TextParser {
 public:
  explicit TextParser(std::string_view text) : text_(text), rest_(text) {}

  FbxRecord parse() && {
    FbxRecord file;
    try {
      take_records(file, 0);
      if (trim(text_).ends_with(':')) throw ReadError("the file is cut short after a name");
    } catch (const ReadError& error) {
      const std::string_view read = text_.substr(0, text_.size() - rest_.size());
      throw ReadError("line {}: {}", std::ranges::count(read, '\n') + 1, error.what());
    }
    const FbxRecord& version = file.child("FBXHeaderExtension").child("FBXVersion");
    if (!version.values.empty()) require_version_7(version.values[0].integer());
    return file;
  }

 private:
  /// Passes over spaces, commas and comments. False at the end of the file.
  bool find_token() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n,"), rest_.size()));
      if (!rest_.starts_with(';')) return !rest_.empty();
      take_line(rest_);
    }
  }

  bool take_mark(char mark) {
    const bool found = find_token() && rest_.front() == mark;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::string_view take_through(char mark) {
    const std::size_t size = rest_.find(mark);
    if (size == std::string_view::npos)
      throw ReadError("the file is cut short: a {} is missing", mark);
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size + 1);
    return taken;
  }

  void take_records(FbxRecord& parent, int depth) {
    require_shallow(depth);
    while (find_token()) {
      if (depth > 0 && take_mark('}')) return;
      if (parent.children.empty() || !take_part_of(parent.children.back(), depth)) {
        const std::string_view name = next_word();
        if (name.size() == rest_.size()) throw ReadError("the file is cut short, or is not FBX");
        if (rest_[name.size()] != ':')
          throw ReadError("expected an FBX record, but found {}", excerpt(rest_));
        parent.children.emplace_back().name = take_through(':');
      }
    }
    if (depth > 0) throw ReadError("the file is cut short in its record {}", excerpt(parent.name));
  }

  [[nodiscard]] std::string_view next_word() const {
    return rest_.substr(0, rest_.find_first_of(" \t\r\n,:;{}\""));
  }

  /// Takes a value or the children. False if neither comes next.
  bool take_part_of(FbxRecord& record, int depth) {
    if (take_mark('{')) {
      take_records(record, depth + 1);
    } else if (take_mark('"')) {
      record.values.push_back({'S', take_through('"')});
    } else if (take_mark('*')) {
      const std::uint32_t count = index_from(trim(take_through('{')), "the length of an array");
      const std::string_view body = take_through('}');
      record.values.push_back({FbxValue::text_array, body.substr(body.find(':') + 1), count});
    } else {
      const std::string_view word = next_word();
      if (word.empty() || rest_.substr(word.size()).starts_with(':')) return false;
      rest_.remove_prefix(word.size());
      record.values.push_back({FbxValue::word, word});
    }
    return true;
  }

  std::string_view text_;
  std::string_view rest_;
};

std::vector<double> numbers_in_text(std::string_view text) {
  std::vector<double> numbers;
  for (text = trim(text); !text.empty();) {
    const std::string_view word = text.substr(0, text.find(','));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    numbers.push_back(FbxValue{FbxValue::word, trim(word)}.number());
  }
  return numbers;
}

std::string inflated(std::string_view bytes, std::size_t size) {
  std::string result(size, '\0');
  uLongf written = size;
  const int status = uncompress(reinterpret_cast<Bytef*>(result.data()), &written,
                                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  if (status != Z_OK || written != size) throw ReadError("a compressed array is damaged");
  return result;
}

}  // namespace

double FbxValue::number() const {
  if (type == 'D') return binary_number<double>(bytes);
  if (type == 'F') return binary_number<float>(bytes);
  if (type != word) return static_cast<double>(integer());
  if (const std::optional<double> parsed = parse_any_number(bytes)) return *parsed;
  throw ReadError("{} is not a number", excerpt(bytes));
}

std::int64_t FbxValue::integer() const {
  if (type == 'L') return binary_number<std::int64_t>(bytes);
  if (type == 'I') return binary_number<std::int32_t>(bytes);
  if (type == 'Y') return binary_number<std::int16_t>(bytes);
  if (type == 'B' || type == 'C' || type == 'Z') return binary_number<std::uint8_t>(bytes);
  if (type != word) throw ReadError("a value that should be an integer is of another type");
  if (const std::optional<std::int64_t> parsed = parse_integer(bytes)) return *parsed;
  throw ReadError("{} is not an integer", excerpt(bytes));
}

std::vector<double> FbxValue::numbers(UnpackingAllowance& allowance) const {
  std::vector<double> result;
  if (type == text_array) {
    result = numbers_in_text(bytes);
  } else if (const std::size_t size = size_of(type); size > 0 && type >= 'a') {
    allowance.spend(sizeof(double) * count);
    const std::string unpacked = is_deflated && count > 0 ? inflated(bytes, size * count) : "";
    const std::string_view data = is_deflated ? unpacked : bytes;
    const auto element = static_cast<char>(type - 'a' + 'A');
    result.reserve(data.size() / size);
    for (std::size_t at = 0; at + size <= data.size(); at += size)
      result.push_back(FbxValue{element, data.substr(at, size)}.number());
  } else {
    throw ReadError("a value that should be an array is of another type");
  }
  if (result.size() != count)
    throw ReadError("an array declares {} numbers, but holds {}", count, result.size());
  return result;
}

const FbxRecord& FbxRecord::child(std::string_view child_name) const {
  static const FbxRecord none;
  const auto found = std::ranges::find(children, child_name, &FbxRecord::name);
  return found == children.end() ? none : *found;
}

const FbxValue& FbxRecord::value(std::size_t index) const {
  if (index >= values.size()) throw ReadError("a record {} has too few values", excerpt(name));
  return values[index];
}

std::string FbxValue::as_text() const {
  if (type == 'S' || type == word) return std::string(bytes);
  if (type == 'L') return std::to_string(integer());
  return "BCZYIFD"sv.find(type) != std::string_view::npos ? fmt::format("{}", number()) : "";
}

FbxRecord parse_fbx(std::string_view bytes) {
  if (binary_mark.starts_with(bytes.substr(0, binary_mark.size())))
    return BinaryParser(bytes).parse();
  return TextParser(as_text(bytes)).parse();
}

}  // namespace hitscan::formats
