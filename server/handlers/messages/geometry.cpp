#include "handlers/messages/geometry.h"

#include <array>
#include <bit>
#include <cmath>

#include <glm/gtc/matrix_access.hpp>
#include <glm/gtc/type_ptr.hpp>

namespace hitscan::api {
namespace {

Vec3 read_direction(const v1::Vec3& vector, const Field& field) {
  const Vec3 direction = read(vector, field);
  if (direction == Vec3(0)) field.refuse("is zero");
  return direction;
}

/// Whether the last row is 0, 0, 0, 1, or as near as a matrix inverted in floats leaves it.
bool is_affine(const glm::dmat4& matrix) {
  const glm::dvec4 off = glm::abs(glm::row(matrix, 3) - glm::dvec4(0, 0, 0, 1));
  return glm::all(glm::lessThanEqual(off, glm::dvec4(1e-5 + 2 * unit_roundoff)));
}

}  // namespace

Vec2 read(const v1::Vec2& vector, const Field& field) {
  return {read_number(vector.x(), field / "x"), read_number(vector.y(), field / "y")};
}

Vec3 read(const v1::Vec3& vector, const Field& field) {
  return {read_number(vector.x(), field / "x"), read_number(vector.y(), field / "y"),
          read_number(vector.z(), field / "z")};
}

Ray read(const v1::Ray& ray, const Field& field) {
  const Vec3 origin = read(ray.origin(), field / "origin");
  return Ray::along(origin, read_direction(ray.direction(), field / "direction"));
}

Plane read(const v1::Plane& plane, const Field& field) {
  return {read_direction(plane.normal(), field / "normal"),
          read_number(plane.offset(), field / "offset")};
}

Sphere read(const v1::Sphere& sphere, const Field& field) {
  return {read(sphere.center(), field / "center"), read_length(sphere.radius(), field / "radius")};
}

Box read(const v1::Box& box, const Field& field) {
  const Box result{read(box.min(), field / "min"), read(box.max(), field / "max")};
  constexpr std::array axes{"x", "y", "z"};
  for (int axis = 0; axis < 3; ++axis) {
    if (result.min[axis] <= result.max[axis]) continue;
    (field / "min" / axes[axis])
        .refuse("is {}, which is above max.{}, {}", result.min[axis], axes[axis], result.max[axis]);
  }
  return result;
}

Cylinder read(const v1::Cylinder& cylinder, const Field& field) {
  return {read(cylinder.start(), field / "start"), read(cylinder.end(), field / "end"),
          read_length(cylinder.radius(), field / "radius")};
}

Capsule read(const v1::Capsule& capsule, const Field& field) {
  return {read(capsule.start(), field / "start"), read(capsule.end(), field / "end"),
          read_length(capsule.radius(), field / "radius")};
}

glm::dmat4 read_matrix(std::span<const double> entries, const Field& field) {
  if (entries.size() != 16) field.refuse("has {} numbers, but a matrix has 16", entries.size());
  check_numbers(entries, field);
  return glm::make_mat4(entries.data());
}

Affine read_affine(std::span<const double> entries, const Field& field) {
  if (entries.empty()) return {};
  const glm::dmat4 matrix = read_matrix(entries, field);
  if (is_affine(matrix)) return {Matrix3(matrix), Vec3(matrix[3])};
  if (is_affine(glm::transpose(matrix))) {
    field.refuse("looks transposed: its translation is at 3, 7, 11, but belongs at 12, 13, 14");
  }
  field.refuse("is not affine: entries 3, 7, 11, 15 are {}, {}, {}, {}, but must be 0, 0, 0, 1",
               entries[3], entries[7], entries[11], entries[15]);
}

void write(const Vec2& vector, v1::Vec2& message) {
  message.set_x(vector.x);
  message.set_y(vector.y);
}

void write(const Vec3& vector, v1::Vec3& message) {
  message.set_x(vector.x);
  message.set_y(vector.y);
  message.set_z(vector.z);
}

void write(const Ray& ray, v1::Ray& message) {
  write(ray.origin, *message.mutable_origin());
  write(ray.direction, *message.mutable_direction());
}

void write(const Sphere& sphere, v1::Sphere& message) {
  write(sphere.center, *message.mutable_center());
  message.set_radius(sphere.radius);
}

void write(const Box& box, v1::Box& message) {
  write(box.min, *message.mutable_min());
  write(box.max, *message.mutable_max());
}

void write(const Cylinder& cylinder, v1::Cylinder& message) {
  write(cylinder.start, *message.mutable_start());
  write(cylinder.end, *message.mutable_end());
  message.set_radius(cylinder.radius);
}

void write(const Capsule& capsule, v1::Capsule& message) {
  write(capsule.start, *message.mutable_start());
  write(capsule.end, *message.mutable_end());
  message.set_radius(capsule.radius);
}

void write(const Affine& map, google::protobuf::RepeatedField<double>& entries) {
  using Bits = std::array<std::uint64_t, 12>;  // So that -0 is kept.
  if (std::bit_cast<Bits>(map) == std::bit_cast<Bits>(Affine())) return;
  glm::dmat4 matrix(map.linear);
  matrix[3] = {map.translation, 1};
  entries.Add(glm::value_ptr(matrix), glm::value_ptr(matrix) + 16);
}

}  // namespace hitscan::api
