#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace hitscan {

using Vec2 = glm::dvec2;
using Vec3 = glm::dvec3;
using Matrix3 = glm::dmat3;

// These run for every ray and triangle, and are written so as to compile without branches.

[[nodiscard]] inline double largest(const Vec3& v) {
  const double of_two = v.x > v.y ? v.x : v.y;
  return of_two > v.z ? of_two : v.z;
}

[[nodiscard]] inline double smallest(const Vec3& v) {
  const double of_two = v.x < v.y ? v.x : v.y;
  return of_two < v.z ? of_two : v.z;
}

/// GLM's `abs` compares, and its subscript is a switch.
[[nodiscard]] inline Vec3 magnitudes(const Vec3& v) {
  return {std::abs(v.x), std::abs(v.y), std::abs(v.z)};
}
[[nodiscard]] inline double component(const Vec3& v, int axis) {
  static constexpr std::array members{&Vec3::x, &Vec3::y, &Vec3::z};
  return v.*members[axis];
}

/// From three numbers in a row.
template <class Number>
[[nodiscard]] Vec3 vector_at(const Number* xyz) {
  return {xyz[0], xyz[1], xyz[2]};
}

/// The greatest magnitude of a component.
[[nodiscard]] inline double max_norm(const Vec3& v) { return largest(magnitudes(v)); }

/// The axis of `max_norm`: the lowest, where there are several.
[[nodiscard]] inline int dominant_axis(const Vec3& v) {
  const double most = max_norm(v);
  return static_cast<int>(std::abs(v.x) < most) << static_cast<int>(std::abs(v.y) < most);
}

/// Bit i is set where a direction runs against axis i.
[[nodiscard]] inline std::uint32_t octant_of(const Vec3& v) {
  const auto sign = [](double x) { return std::bit_cast<std::uint64_t>(x) >> 63; };
  return static_cast<std::uint32_t>(sign(v.x) | sign(v.y) << 1 | sign(v.z) << 2);
}

/// The Euclidean length, free of overflow and underflow on the way.
[[nodiscard]] inline double safe_length(const Vec3& v) { return std::hypot(v.x, v.y, v.z); }

/// Of unit length, or zero for zero.
[[nodiscard]] inline Vec3 direction_of(const Vec3& v) {
  return v == Vec3(0) ? v : glm::normalize(v / max_norm(v));
}

/// A vector of the numbers that `decide` works in, which GLM does not take.
template <class Number>
struct Vector {
  Number x;
  Number y;
  Number z;

  [[nodiscard]] static Vector of(const Vec3& v) { return {v.x, v.y, v.z}; }

  [[nodiscard]] const Number& operator[](int axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }

  friend Vector operator-(const Vector& a) { return {-a.x, -a.y, -a.z}; }
  friend Vector operator+(const Vector& a, const Vector& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend Vector operator-(const Vector& a, const Vector& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend Vector operator*(const Vector& a, const Number& b) { return {a.x * b, a.y * b, a.z * b}; }
  friend Number dot(const Vector& a, const Vector& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend Vector cross(const Vector& a, const Vector& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
};

/// The vector from one point to another.
template <class Number>
[[nodiscard]] Vector<Number> between(const Vec3& from, const Vec3& to) {
  return Vector<Number>::of(to) - Vector<Number>::of(from);
}

}  // namespace hitscan
