#include "handlers/messages/packed_rays.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "handlers/messages/field.h"
#include "handlers/messages/geometry.h"

namespace hitscan::api {
namespace {

static_assert(std::endian::native == std::endian::little, "packed numbers are read as they lie");

using Format = google::protobuf::internal::WireFormatLite;
using Request = v1::CastRaysRequest;

template <class Number>
Field field_of() {
  return sizeof(Number) == sizeof(float) ? "float_rays" : "rays";
}

/// How one field of a message lies in its bytes.
struct FieldLayout {
  int number;
  bool is_delimited;
  /// The tag, and then the length of a delimited field or the value of any other.
  std::size_t head_size;
  std::size_t payload_size;
};

/// Empty for one that is broken, or a group.
std::optional<FieldLayout> field_at(const ScatteredBytes& message, std::size_t first) {
  std::array<std::uint8_t, 16> head{};
  const std::size_t available = std::min(head.size(), message.size() - first);
  message.copy(first, std::as_writable_bytes(std::span(head).first(available)));
  google::protobuf::io::CodedInputStream input(head.data(), static_cast<int>(available));
  const std::uint32_t tag = input.ReadTag();
  const Format::WireType form = Format::GetTagWireType(tag);
  const bool is_delimited = form == Format::WIRETYPE_LENGTH_DELIMITED;
  int payload_size = 0;
  if (tag == 0 || form == Format::WIRETYPE_START_GROUP ||
      !(is_delimited ? input.ReadVarintSizeAsInt(&payload_size) : Format::SkipField(&input, tag))) {
    return std::nullopt;
  }
  const FieldLayout field{Format::GetTagFieldNumber(tag), is_delimited,
                          static_cast<std::size_t>(input.CurrentPosition()),
                          static_cast<std::size_t>(payload_size)};
  if (first + field.head_size + field.payload_size > message.size()) return std::nullopt;
  return field;
}

}  // namespace

RayColumns RayColumns::of(const Request& request) {
  const auto bytes_of = [](const auto& numbers) {
    ScatteredBytes bytes;
    bytes.append({reinterpret_cast<const char*>(numbers.data()), span_of(numbers).size_bytes()});
    return bytes;
  };
  return {bytes_of(request.rays()), bytes_of(request.float_rays())};
}

std::optional<RayColumns> RayColumns::take_from(ScatteredBytes& request) {
  constexpr int max_fields = 4096;
  RayColumns columns;
  ScatteredBytes rest;
  int field_count = 0;
  for (std::size_t first = 0; first < request.size();) {
    const std::optional<FieldLayout> field = field_at(request, first);
    if (!field || ++field_count > max_fields) return std::nullopt;
    const bool has_floats = field->number == Request::kFloatRaysFieldNumber;
    if (has_floats || field->number == Request::kRaysFieldNumber) {
      const std::size_t number_size = has_floats ? sizeof(float) : sizeof(double);
      if (!field->is_delimited || field->payload_size % number_size != 0) return std::nullopt;
      (has_floats ? columns.floats : columns.doubles)
          .append(request, first + field->head_size, field->payload_size);
    } else {
      rest.append(request, first, field->head_size + field->payload_size);
    }
    first += field->head_size + field->payload_size;
  }
  request = std::move(rest);
  return columns;
}

PackedRays::PackedRays(const Request& request, RayColumns columns)
    : are_floats_(columns.floats.size() > 0),
      are_segments_(request.segments()),
      stride_(request.has_origin() ? 3 : 6) {
  const Field field = are_floats_ ? field_of<float>() : field_of<double>();
  if (are_floats_ && columns.doubles.size() > 0) field.refuse("and rays are both set; use one");
  if (request.has_origin()) origin_ = api::read(request.origin(), "origin");
  bytes_ = std::move(are_floats_ ? columns.floats : columns.doubles);
  const std::size_t count = bytes_.size() / (are_floats_ ? sizeof(float) : sizeof(double));
  if (count % stride_ != 0) {
    field.refuse("has {} numbers, but {}a ray has {}", count, origin_ ? "with an origin " : "",
                 stride_);
  }
  size_ = count / stride_;
}

void PackedRays::read(std::size_t first, std::span<Ray> rays) const {
  if (are_floats_ ? try_to_read<float>(first, rays) : try_to_read<double>(first, rays)) return;
  are_floats_ ? check_all<float>() : check_all<double>();
}

template <class Number>
bool PackedRays::try_to_read(std::size_t first, std::span<Ray> rays) const {
  constexpr std::size_t rays_at_a_time = 32;
  std::array<Number, 6 * rays_at_a_time> room;
  for (std::size_t done = 0; done < rays.size(); done += rays_at_a_time) {
    const std::span some = rays.subspan(done, std::min(rays_at_a_time, rays.size() - done));
    const std::span numbers(room.data(), some.size() * stride_);
    bytes_.copy((first + done) * stride_ * sizeof(Number), std::as_writable_bytes(numbers));
    if (!std::ranges::all_of(numbers, is_allowed_number)) return false;
    for (const Number* next = numbers.data(); Ray & ray : some) {
      const Vec3 origin = origin_ ? Vec3(origin_->x, origin_->y, origin_->z) : vector_at(next);
      next += stride_;
      const Vec3 second = vector_at(next - 3);
      if (!are_segments_ && max_norm(second) == 0) return false;
      new (&ray) Ray(are_segments_ ? Ray::between(origin, second) : Ray::along(origin, second));
    }
  }
  return true;
}

template <class Number>
void PackedRays::check_all() const {
  const Field field = field_of<Number>();
  for (std::size_t i = 0; i < size_; ++i) {
    std::array<Number, 6> sent{};
    bytes_.copy(i * stride_ * sizeof(Number),
                std::as_writable_bytes(std::span(sent).first(stride_)));
    std::array<double, 6> numbers{};
    std::ranges::copy(sent, numbers.begin());
    check_numbers(numbers, field, i * stride_);
    if (!are_segments_ && vector_at(&numbers[stride_ - 3]) == Vec3(0)) {
      field.at(i * stride_).refuse("begins ray {}, whose direction is zero", i);
    }
  }
}

}  // namespace hitscan::api
