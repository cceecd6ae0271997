#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/vec3.hpp>

namespace hitscan {

using Vec3 = glm::dvec3;
using Matrix3 = glm::dmat3;

[[nodiscard]] inline double largest(const Vec3& v) { return std::max({v.x, v.y, v.z}); }

/// The greatest magnitude of a component.
[[nodiscard]] inline double max_norm(const Vec3& v) {
  return std::max({std::abs(v.x), std::abs(v.y), std::abs(v.z)});
}

/// The axis of `max_norm`: the lowest, where there are several.
[[nodiscard]] inline int dominant_axis(const Vec3& v) {
  const double most = max_norm(v);
  if (std::abs(v.x) == most) return 0;
  return std::abs(v.y) == most ? 1 : 2;
}

/// Bit i is set where a direction runs against axis i.
[[nodiscard]] inline std::uint32_t octant_of(const Vec3& v) {
  return (std::signbit(v.x) ? 1 : 0) | (std::signbit(v.y) ? 2 : 0) | (std::signbit(v.z) ? 4 : 0);
}

/// The Euclidean length, free of overflow and underflow on the way.
[[nodiscard]] inline double safe_length(const Vec3& v) { return std::hypot(v.x, v.y, v.z); }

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
