#include "client/formats/gltf/accessors.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>

#include "client/formats/binary_number.h"

namespace hitscan::formats {
namespace {

/// The elements that an accessor leaves at zero take memory, but no room in the file.
constexpr std::size_t most_implied_zeros = 1'000'000;

std::size_t offset_of(const Json& object) { return object.value("byteOffset", std::size_t{0}); }

}  // namespace

struct GltfAccessor::ComponentType {
  template <class Number>
  static constexpr ComponentType of(int code) {
    return {code, sizeof(Number), std::is_unsigned_v<Number>,
            std::is_integral_v<Number> ? std::numeric_limits<Number>::max() : 1.0,
            [](std::string_view bytes) -> double { return binary_number<Number>(bytes); }};
  }

  int code;
  std::size_t size;
  bool is_unsigned;
  /// What stands for 1, when it is normalised.
  double one;
  double (*read)(std::string_view);
};

struct GltfAccessor::Strided {
  std::string_view bytes;
  std::size_t count = 0;
  std::size_t stride = 0;
  const ComponentType* type = nullptr;

  [[nodiscard]] double at(std::size_t element, std::size_t component) const {
    return type->read(bytes.substr(element * stride + component * type->size));
  }
};

std::vector<double> GltfAccessor::numbers(std::size_t width, std::string_view role) const {
  const std::string type = width == 16 ? "MAT4" : fmt::format("VEC{}", width);
  if (json_.at("type") != type) refuse(fmt::format("holds {}, so it must be {}", role, type));
  return normalized(read<double>(width, type_of(json_)));
}

std::vector<double> GltfAccessor::normalized(std::vector<double> numbers) const {
  const double one = type_of(json_).one;
  if (one == 1 || !json_.value("normalized", false)) return numbers;
  for (double& number : numbers) number = std::max(number / one, -1.0);
  return numbers;
}

std::vector<std::uint32_t> GltfAccessor::indices() const {
  if (json_.at("type") != "SCALAR") refuse("holds indices, so it must be SCALAR");
  return read<std::uint32_t>(1, index_type_of(json_));
}

template <class Number>
std::vector<Number> GltfAccessor::read(std::size_t width, const ComponentType& type) const {
  const std::size_t count = json_.at("count");
  Strided dense;
  Strided sparse_indices;
  Strided sparse_values;
  if (json_.contains("sparse")) {
    const Json& sparse = json_["sparse"];
    const Json& indices = sparse.at("indices");
    sparse_indices = locate(indices, sparse.at("count"), 1, index_type_of(indices));
    sparse_values = locate(sparse.at("values"), sparse.at("count"), width, type);
  }
  if (json_.contains("bufferView")) {
    dense = locate(json_, count, width, type);
  } else if (count > sparse_values.count + std::max(most_implied_zeros, expected_count_)) {
    refuse("declares far more than it holds");
  }

  buffers_.allowance().spend(count * width * sizeof(float));
  std::vector<Number> numbers(count * width);
  const auto copy = [&](const Strided& source, std::size_t from, std::size_t to) {
    for (std::size_t i = 0; i < width; ++i) {
      numbers[to * width + i] = static_cast<Number>(source.at(from, i));
    }
  };
  for (std::size_t i = 0; i < dense.count; ++i) copy(dense, i, i);
  for (std::size_t i = 0; i < sparse_values.count; ++i) {
    const auto element = static_cast<std::size_t>(sparse_indices.at(i, 0));
    if (element >= count) refuse("has a sparse index that is out of range");
    copy(sparse_values, i, element);
  }
  return numbers;
}

GltfAccessor::Strided GltfAccessor::locate(const Json& place, std::size_t count, std::size_t width,
                                           const ComponentType& type) const {
  const std::size_t view_index = place.at("bufferView");
  const std::string_view view = buffers_.view(view_index);
  const std::size_t element_bytes = width * type.size;
  // Some programs write a stride of 0 for none.
  const std::size_t given_stride =
      item_in(document_, "bufferViews", view_index).value("byteStride", std::size_t{0});
  const std::size_t stride = given_stride == 0 ? element_bytes : given_stride;
  if (stride < element_bytes) refuse("has elements longer than its view's byteStride");
  if (count == 0) return {};
  const std::size_t offset = offset_of(place);
  if (element_bytes > view.size() || offset > view.size() - element_bytes ||
      count - 1 > (view.size() - offset - element_bytes) / stride) {
    refuse("runs past the end of its buffer view");
  }
  return {view.substr(offset), count, stride, &type};
}

const GltfAccessor::ComponentType& GltfAccessor::type_of(const Json& owner) const {
  static constexpr std::array types{
      ComponentType::of<std::int8_t>(5120),   ComponentType::of<std::uint8_t>(5121),
      ComponentType::of<std::int16_t>(5122),  ComponentType::of<std::uint16_t>(5123),
      ComponentType::of<std::uint32_t>(5125), ComponentType::of<float>(5126)};
  const std::int64_t code = owner.at("componentType");
  for (const ComponentType& type : types) {
    if (type.code == code) return type;
  }
  refuse(fmt::format("has the unknown componentType {}", code));
}

const GltfAccessor::ComponentType& GltfAccessor::index_type_of(const Json& owner) const {
  const ComponentType& type = type_of(owner);
  if (!type.is_unsigned) refuse("holds indices, which must be unsigned integers");
  return type;
}

void GltfAccessor::refuse(std::string_view fault) const {
  throw ReadError("accessors[{}] {}", index_, fault);
}

}  // namespace hitscan::formats
