#include "tests/fuzz/message_maker.h"

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <memory>

namespace hitscan::test {
namespace {

using google::protobuf::Message;

/// The lengths of which an array must be a multiple.
const std::map<std::string, int> strides = {{"positions", 9},  {"indices", 3}, {"rays", 6},
                                            {"float_rays", 6}, {"coords", 4},  {"points", 3},
                                            {"uvs", 6},        {"paths", 6}};

/// Fields without which a request is refused early.
bool is_needed(const std::string& field) {
  for (const char* name :
       {"camera", "viewport", "width",     "height", "clip_space", "projection", "id",
        "edit",   "ray",      "direction", "a",      "part",       "outline",    "objects",
        "points", "radius",   "volume",    "paths",  "plane",      "normal"}) {
    if (field == name) return true;
  }
  return false;
}

/// Fields with which most are.
bool is_spoiler(const std::string& field) {
  for (const char* name :
       {"scene", "min_revision", "expected_revision", "clear", "face_sizes", "polyline_sizes",
        "uvs", "set_transforms", "change_objects", "min_distance", "only"}) {
    if (field == name) return true;
  }
  return false;
}

}  // namespace

std::uint8_t MessageMaker::byte() {
  if (bytes_.empty()) return 0;
  const std::uint8_t first = bytes_.front();
  bytes_ = bytes_.subspan(1);
  return first;
}

std::string MessageMaker::make(const google::protobuf::Descriptor& type) {
  const std::unique_ptr<Message> message(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type)->New());
  fill(*message);
  std::string transport = message->SerializeAsString();
  while (!transport.empty() && byte() > 245) {
    const std::size_t place = (256 * byte() + byte()) % transport.size();
    transport[place] = static_cast<char>(byte());
    if (transport[place] == 0) transport.resize(place);
  }
  return transport;
}

void MessageMaker::fill(Message& message) {
  for (int i = 0; i < message.GetDescriptor()->field_count(); ++i) {
    const Field& field = *message.GetDescriptor()->field(i);
    const int choice = byte();
    const std::string name(field.name());
    const int least = is_spoiler(name) ? 240 : 128;
    if (is_needed(name) ? choice != 255 : choice >= least) fill(message, field);
  }
}

void MessageMaker::fill(Message& message, const Field& field) {
  if (!field.is_repeated()) return add_value(message, field);
  for (const char* name : {"transform", "transforms", "move_by", "view", "projection"}) {
    if (field.name() == name) return fill_matrix(message, field);
  }
  const auto stride = strides.find(std::string(field.name()));
  const int size = stride == strides.end() ? 1 + byte() % 4 : stride->second * (1 + byte() % 12);
  for (int i = 0; i < size; ++i) add_value(message, field);
}

void MessageMaker::fill_matrix(Message& message, const Field& field) {
  std::array<double, 16> matrix{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  if (field.name() == "projection" && byte() % 2 == 0)
    matrix = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -0.25, 0};
  for (int changes = byte() % 8; changes > 0; --changes) {
    const int place = byte();
    matrix[place < 240 ? place % 4 * 4 + place / 4 % 3 : place % 16] = number();
  }
  for (const double entry : matrix) message.GetReflection()->AddDouble(&message, &field, entry);
}

void MessageMaker::add_value(Message& message, const Field& field) {
  using Reflection = google::protobuf::Reflection;
  const auto put = [&](auto set, auto add, auto value) {
    (message.GetReflection()->*(field.is_repeated() ? add : set))(&message, &field,
                                                                  std::move(value));
  };
  const bool is_side = field.name() == "width" || field.name() == "height";
  switch (field.cpp_type()) {
    case Field::CPPTYPE_DOUBLE:
      return put(&Reflection::SetDouble, &Reflection::AddDouble,
                 is_side && byte() < 240 ? 1 + byte() % 20 : number());
    case Field::CPPTYPE_FLOAT:
      return put(&Reflection::SetFloat, &Reflection::AddFloat, static_cast<float>(number()));
    case Field::CPPTYPE_INT32:
      return put(&Reflection::SetInt32, &Reflection::AddInt32, static_cast<std::int32_t>(count()));
    case Field::CPPTYPE_UINT32:
      return put(&Reflection::SetUInt32, &Reflection::AddUInt32, count());
    case Field::CPPTYPE_UINT64:
      return put(&Reflection::SetUInt64, &Reflection::AddUInt64, count());
    case Field::CPPTYPE_BOOL:
      return put(&Reflection::SetBool, &Reflection::AddBool, true);
    case Field::CPPTYPE_ENUM:
      return put(&Reflection::SetEnumValue, &Reflection::AddEnumValue,
                 (1 + byte()) % (field.enum_type()->value_count() + 1));
    case Field::CPPTYPE_STRING:
      return field.is_repeated() ? message.GetReflection()->AddString(&message, &field, name())
                                 : message.GetReflection()->SetString(&message, &field, name());
    case Field::CPPTYPE_MESSAGE:
      return fill(field.is_repeated() ? *message.GetReflection()->AddMessage(&message, &field)
                                      : *message.GetReflection()->MutableMessage(&message, &field));
    default:
      throw std::logic_error("no request had a field like " + std::string(field.full_name()));
  }
}

double MessageMaker::number() {
  constexpr std::array extremes{1e30, 1e15, 4510731.123, 1e-20, 1e-170, 1e-308, 5e-324, 0.0};
  const int choice = byte();
  const double sign = choice % 2 == 0 ? 1 : -1;
  if (choice < 128) return sign * (choice >> 1 & 3);
  if (choice < 200) return sign * byte() / 37;
  if (choice < 216) return std::nextafter(byte() % 4, sign * 9);
  if (choice < 248) return sign * extremes[choice >> 1 & 7];
  if (choice < 254) return std::ldexp(sign * (1 + byte() / 257.0), 98 - 4 * byte());
  std::array<std::uint8_t, 8> bits{};
  for (std::uint8_t& part : bits) part = byte();
  return std::bit_cast<double>(bits);
}

std::uint32_t MessageMaker::count() {
  const std::uint32_t choice = byte();
  if (choice < 240) return choice % 9;
  return choice == 255 ? std::numeric_limits<std::uint32_t>::max() : 1U << 2 * (choice - 240);
}

std::string MessageMaker::name() {
  const int choice = byte();
  if (choice < 252) return {static_cast<char>('a' + choice % (choice < 160 ? 3 : 26))};
  return std::string(std::size_t{512} * (choice - 252), choice == 253 ? '\0' : 'x');
}

}  // namespace hitscan::test
