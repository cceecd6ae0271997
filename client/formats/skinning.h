#pragma once

#include <algorithm>
#include <cstddef>
#include <glm/gtc/type_ptr.hpp>
#include <span>
#include <vector>

namespace hitscan::formats {

/// Linear blend skinning: each vertex goes to the weighted mean of where its joints take it.
class Skinning {
 public:
  /// x, y, z of each vertex, which `finish` changes.
  explicit Skinning(std::span<double> positions)
      : positions_(positions), sums_(positions.size() / 3, glm::dvec4(0)) {}

  void add(std::size_t vertex, double weight, const glm::dmat4& joint) {
    sums_[vertex] += weight * glm::dvec4(moved(vertex, joint), 1);
  }

  /// `rest` moves the vertices that have no weight.
  void finish(const glm::dmat4& rest) {
    for (std::size_t vertex = 0; vertex < sums_.size(); ++vertex) {
      const glm::dvec4& sum = sums_[vertex];
      const glm::dvec3 posed = sum.w != 0 ? glm::dvec3(sum) / sum.w : moved(vertex, rest);
      std::copy_n(glm::value_ptr(posed), 3, &positions_[3 * vertex]);
    }
  }

 private:
  [[nodiscard]] glm::dvec3 moved(std::size_t vertex, const glm::dmat4& by) const {
    return by * glm::dvec4(glm::make_vec3(&positions_[3 * vertex]), 1);
  }

  std::span<double> positions_;
  std::vector<glm::dvec4> sums_;
};

}  // namespace hitscan::formats
