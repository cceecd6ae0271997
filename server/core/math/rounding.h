#pragma once

#include <cmath>
#include <limits>

namespace hitscan {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The greatest relative error of one operation on doubles, unless it underflows. Error bounds
/// call it u.
inline constexpr double unit_roundoff = 0x1p-53;

/// A result as a double, and what rounding took from it: the true value is their sum.
struct Rounded {
  double value;
  double rest;
};

/// Exact unless the sum overflows (Knuth).
[[nodiscard]] inline Rounded two_sum(double a, double b) {
  const double sum = a + b;
  const double from_b = sum - a;
  return {sum, (a - (sum - from_b)) + (b - from_b)};
}

/// Exact for a product that is zero, or finite and at least 2^-969 in magnitude.
[[nodiscard]] inline Rounded two_product(double a, double b) {
  const double product = a * b;
  return {product, std::fma(a, b, -product)};
}

}  // namespace hitscan
