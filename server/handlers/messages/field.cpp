#include "handlers/messages/field.h"

#include <algorithm>
#include <cmath>

#include "handlers/limits.h"

namespace hitscan::api {

std::string Field::path() const {
  if (parent_ == nullptr) return name_;
  if (name_ == nullptr) return fmt::format("{}[{}]", parent_->path(), index_);
  return fmt::format("{}.{}", parent_->path(), name_);
}

void Field::check_size(std::size_t size, std::size_t limit, std::string_view unit,
                       std::string_view way_around) const {
  if (size <= limit) return;
  fail(Failure::Code::resource_exhausted,
       fmt::format("has {} {}, and the limit is {}; {}", size, unit, limit, way_around));
}

void Field::fail(Failure::Code code, std::string_view cause) const {
  throw Failure(code, fmt::format("{} {}", path(), cause));
}

double read_number(double number, const Field& field) {
  if (is_allowed_number(number)) return number;
  if (!std::isfinite(number)) field.refuse("is {}, but must be a finite number", number);
  field.refuse("is {}, and the limit of a magnitude is {}; use larger units", number,
               limits::coordinate);
}

double read_length(double length, const Field& field) {
  if (read_number(length, field) < 0) field.refuse("is {}, but must not be negative", length);
  return length;
}

void check_numbers(std::span<const double> numbers, const Field& field, std::size_t first_index) {
  const auto bad = std::ranges::find_if_not(numbers, is_allowed_number);
  if (bad == numbers.end()) return;
  static_cast<void>(read_number(*bad, field.at(first_index + (bad - numbers.begin()))));
}

std::string read_id(const std::string& id, const Field& field) {
  if (id.empty()) field.refuse("is empty");
  field.check_size(id.size(), limits::name_bytes, "bytes", "use a shorter name");
  return id;
}

std::string read_scene_name(const std::string& name) {
  return name.empty() ? "default" : read_id(name, "scene");
}

}  // namespace hitscan::api
