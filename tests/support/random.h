#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace hitscan::test {

/// Seeded numbers for property tests.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  double real(double low, double high) {
    return std::uniform_real_distribution<double>(low, high)(engine_);
  }

  /// Both ends count.
  int integer(int low, int high) { return std::uniform_int_distribution<int>(low, high)(engine_); }

  bool one_in(int n) { return integer(1, n) == 1; }

  template <class Value>
  Value one_of(std::initializer_list<Value> values) {
    return values.begin()[integer(0, static_cast<int>(values.size()) - 1)];
  }

  std::mt19937_64& engine() { return engine_; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace hitscan::test
