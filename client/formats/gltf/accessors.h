#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "client/formats/gltf/buffers.h"
#include "client/formats/gltf/document.h"

namespace hitscan::formats {

/// A typed array of a glTF document. Reading it throws `ReadError` if it has another type, or does
/// not lie within its buffer.
class GltfAccessor {
 public:
  /// With `expected_count` elements, it may leave them all at zero.
  GltfAccessor(const Json& document, GltfBuffers& buffers, std::size_t index,
               std::size_t expected_count = 0)
      : document_(document),
        buffers_(buffers),
        index_(index),
        expected_count_(expected_count),
        json_(item_in(document, "accessors", index)) {}

  /// `width` numbers for each element: 2, 3, 4, or 16 for a matrix. Integers are scaled to 1 if the
  /// accessor is normalised. `role` says what they are, as in "positions".
  [[nodiscard]] std::vector<double> numbers(std::size_t width, std::string_view role) const;

  /// The same scaling, for its numbers as they come from compressed data.
  [[nodiscard]] std::vector<double> normalized(std::vector<double> numbers) const;

  [[nodiscard]] std::vector<std::uint32_t> indices() const;

 private:
  struct ComponentType;

  /// Elements that lie in a buffer view.
  struct Strided;

  template <class Number>
  [[nodiscard]] std::vector<Number> read(std::size_t width, const ComponentType& type) const;

  /// `place` names a buffer view, and an offset within it.
  [[nodiscard]] Strided locate(const Json& place, std::size_t count, std::size_t width,
                               const ComponentType& type) const;

  [[nodiscard]] const ComponentType& type_of(const Json& owner) const;
  [[nodiscard]] const ComponentType& index_type_of(const Json& owner) const;
  [[noreturn]] void refuse(std::string_view fault) const;

  const Json& document_;
  GltfBuffers& buffers_;
  std::size_t index_;
  std::size_t expected_count_;
  const Json& json_;
};

}  // namespace hitscan::formats
