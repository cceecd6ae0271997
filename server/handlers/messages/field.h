#pragma once

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/limits.h"
#include "failure.h"

namespace hitscan::api {

/// The place of a value in a request, as in `edit.put_meshes[2].indices[17]`. It costs nothing
/// until it is spelled out. A field refers to its parent, which must outlive it.
class Field {
 public:
  Field(const char* name) : name_(name) {}

  [[nodiscard]] Field operator/(const char* member) const { return {this, member, 0}; }
  [[nodiscard]] Field at(std::size_t index) const { return {this, nullptr, index}; }

  [[nodiscard]] std::string path() const;

  /// Throws INVALID_ARGUMENT: the path, then the cause.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail(Failure::Code::invalid_argument, fmt::format(cause, std::forward<Args>(args)...));
  }

  /// Throws RESOURCE_EXHAUSTED if the field has more than `limit` of some unit.
  void check_size(std::size_t size, std::size_t limit, std::string_view unit,
                  std::string_view way_around) const;

 private:
  Field(const Field* parent, const char* name, std::size_t index)
      : parent_(parent), name_(name), index_(index) {}

  [[noreturn]] void fail(Failure::Code code, std::string_view cause) const;

  const Field* parent_ = nullptr;
  const char* name_;
  std::size_t index_ = 0;
};

/// Finite, and within the coordinate limit.
[[nodiscard]] inline bool is_allowed_number(double number) {
  return std::abs(number) <= limits::coordinate;
}

/// A finite number within the coordinate limit.
[[nodiscard]] double read_number(double number, const Field& field);

/// Such a number that is not negative.
[[nodiscard]] double read_length(double length, const Field& field);

/// Checks each as `read_number` does. `first_index` is the place of the first in the field.
void check_numbers(std::span<const double> numbers, const Field& field,
                   std::size_t first_index = 0);

/// Not empty, and within the limit.
[[nodiscard]] std::string read_id(const std::string& id, const Field& field);

template <class Repeated>
[[nodiscard]] std::vector<std::string> read_ids(const Repeated& ids, const Field& field) {
  std::vector<std::string> list;
  list.reserve(ids.size());
  for (const std::string& id : ids) list.push_back(read_id(id, field.at(list.size())));
  return list;
}

/// An empty name means "default".
[[nodiscard]] std::string read_scene_name(const std::string& name);

template <class Request>
[[nodiscard]] std::optional<std::uint64_t> read_expected_revision(const Request& request) {
  if (!request.has_expected_revision()) return std::nullopt;
  return request.expected_revision();
}

/// The entries of a repeated field of numbers.
template <class Repeated>
[[nodiscard]] auto span_of(const Repeated& repeated) {
  return std::span(repeated.data(), repeated.size());
}

/// Makes a repeated field of numbers `size` long, and returns its entries for the caller to fill.
template <class Repeated>
[[nodiscard]] auto make_room(Repeated* repeated, std::size_t size) {
  repeated->Clear();
  repeated->Reserve(static_cast<int>(size));
  repeated->AddNAlreadyReserved(static_cast<int>(size));
  return std::span(repeated->mutable_data(), size);
}

}  // namespace hitscan::api
