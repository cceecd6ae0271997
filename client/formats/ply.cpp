#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "client/formats/binary_number.h"
#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {
namespace {

/// A double holds every value of each type.
struct NumberType {
  std::string_view name;
  std::string_view sized_name;
  std::size_t size;
  bool is_integer;
  double (*from_bytes)(std::string_view, std::endian);
  std::optional<double> (*from_text)(std::string_view);
};

template <class Number>
constexpr NumberType number_type(std::string_view name, std::string_view sized_name) {
  const auto from_bytes = [](std::string_view bytes, std::endian order) -> double {
    return binary_number<Number>(bytes, order);
  };
  const auto from_text = [](std::string_view word) -> std::optional<double> {
    const std::optional<double> number = parse_any_number(word);
    if (!number) return std::nullopt;
    if constexpr (std::is_integral_v<Number>) {
      using Limits = std::numeric_limits<Number>;
      const bool fits = *number >= Limits::min() && *number <= Limits::max();
      return fits && *number == std::trunc(*number) ? number : std::nullopt;
    } else {
      // Writers declare float, and then print more digits than one holds.
      return number;
    }
  };
  return {name, sized_name, sizeof(Number), std::is_integral_v<Number>, from_bytes, from_text};
}

constexpr std::array number_types = {
    number_type<std::int8_t>("char", "int8"),    number_type<std::uint8_t>("uchar", "uint8"),
    number_type<std::int16_t>("short", "int16"), number_type<std::uint16_t>("ushort", "uint16"),
    number_type<std::int32_t>("int", "int32"),   number_type<std::uint32_t>("uint", "uint32"),
    number_type<float>("float", "float32"),      number_type<double>("double", "float64")};

const NumberType* type_named(std::string_view name) {
  for (const NumberType& type : number_types) {
    if (type.name == name || type.sized_name == name) return &type;
  }
  throw ReadError("the header has a property of an unknown type, {}", excerpt(name));
}

struct Property {
  std::string_view name;
  const NumberType* type = nullptr;
  /// Null unless it is a list.
  const NumberType* length_type = nullptr;
  /// Those of the item last read.
  std::vector<double> values;
};

struct Element {
  std::string_view name;
  std::uint32_t count = 0;
  std::vector<Property> properties{};

  /// The first of these that the element has, or null.
  const Property* find(std::initializer_list<std::string_view> names, bool is_list = false) const {
    for (const std::string_view wanted : names) {
      for (const Property& property : properties) {
        if (property.name == wanted && is_list == (property.length_type != nullptr))
          return &property;
      }
    }
    return nullptr;
  }
};

std::uint32_t vertex_from(double number, std::string_view user) {
  if (number < 0) throw ReadError("a {} uses vertex {}", user, number);
  return static_cast<std::uint32_t>(number);
}

class PlyReader {
 public:
  PlyReader(std::string_view bytes, ModelBuilder& model)
      : rest_(bytes), size_(bytes.size()), model_(model) {}

  void read() && {
    const bool has_crlf = read_header().ends_with("\r\n");
    try {
      read_body();
    } catch (const ReadError& error) {
      if (!byte_order_ || !has_crlf) throw;
      throw ReadError("{}; it is binary, and its line ends may have been converted to CRLF",
                      error.what());
    }
  }

 private:
  /// Returns its last line.
  std::string_view read_header() {
    if (take_word(rest_) != "ply") throw ReadError("the file does not start with \"ply\"");
    bool has_format = false;
    // Lines end in LF alone, because binary data after a CR could start with one.
    for (auto end = rest_.find('\n'); end != std::string_view::npos; end = rest_.find('\n')) {
      const std::string_view line = rest_.substr(0, end + 1);
      rest_.remove_prefix(line.size());
      std::string_view words = line;
      const std::string_view keyword = take_word(words);
      if (keyword == "format") {
        read_format(take_word(words));
        has_format = true;
      } else if (keyword == "element") {
        const std::string_view name = take_word(words);
        elements_.push_back({name, index_from(take_word(words), "a count of elements")});
      } else if (keyword == "property") {
        read_property(words);
      } else if (keyword == "end_header") {
        if (!has_format) throw ReadError("the header has no format");
        return line;
      }
    }
    throw ReadError("the file is cut short in its header, or its lines do not end in LF");
  }

  void read_format(std::string_view format) {
    if (format == "binary_little_endian") {
      byte_order_ = std::endian::little;
    } else if (format == "binary_big_endian") {
      byte_order_ = std::endian::big;
    } else if (format != "ascii") {
      throw ReadError("the header has an unknown format, {}", excerpt(format));
    }
  }

  void read_property(std::string_view words) {
    if (elements_.empty()) throw ReadError("the header has a property before any element");
    Property& property = elements_.back().properties.emplace_back();
    std::string_view type = take_word(words);
    if (type == "list") {
      property.length_type = type_named(take_word(words));
      if (!property.length_type->is_integer) throw ReadError("a list's length must be an integer");
      type = take_word(words);
    }
    property.type = type_named(type);
    property.name = take_word(words);
  }

  void read_body() {
    for (Element& element : elements_) {
      if (element.count == 0 || element.properties.empty()) continue;
      if (element.name == "vertex") {
        read_vertices(element);
      } else if (element.name == "face") {
        read_faces(element);
      } else if (element.name != "edge" || !read_edges(element)) {
        for (std::uint32_t i = 0; i < element.count; ++i) read_item(element, i);
        model_.leave_out(excerpt(element.name) + " element", element.count);
      }
    }
    if (!trim(rest_).empty()) {
      throw ReadError("the file holds more than its header declares: {}",
                      byte_order_ ? fmt::format("{} bytes", rest_.size()) : excerpt(trim(rest_)));
    }
    const std::vector<bool> is_missing = fill_missing_points();
    primitives_.share(std::move(positions_), std::move(vertex_uvs_));
    if (!is_missing.empty()) drop_elements_at(is_missing);
    if (!corner_uvs_.empty()) {
      primitives_.faces.clear_uvs();
      model_.set_corner_uvs(primitives_.faces,
                            [&](std::size_t i) { return uv_at(corner_uvs_, i); });
    }
    model_.place("", model_.add_meshes("", std::move(primitives_)));
  }

  /// A scanner writes NaN for a pixel without depth. Such a vertex is moved to 0, and flagged.
  /// Empty if there are none.
  std::vector<bool> fill_missing_points() {
    std::vector<bool> is_missing;
    for (int i = 0; i < positions_.size(); ++i) {
      if (!std::isnan(positions_[i])) continue;
      is_missing.resize(positions_.size() / 3);
      is_missing[i / 3] = true;
      std::fill_n(&positions_[i - i % 3], 3, 0.0);
      model_.leave_out("missing point");
    }
    return is_missing;
  }

  /// A face that has a missing vertex keeps its number, but shrinks to a point.
  void drop_elements_at(const std::vector<bool>& is_missing) {
    const auto lacks = [&](std::uint32_t vertex) {
      return vertex < is_missing.size() && is_missing[vertex];
    };
    const auto spare =
        static_cast<std::uint32_t>(std::ranges::find(is_missing, false) - is_missing.begin());
    if (spare == is_missing.size()) throw ReadError("every vertex has a coordinate that is nan");
    std::uint32_t* next = primitives_.faces.mutable_indices()->mutable_data();
    for (const std::size_t size : primitives_.faces.face_sizes()) {
      const std::span corners(std::exchange(next, next + size), size);
      if (std::ranges::none_of(corners, lacks)) continue;
      std::ranges::fill(corners, spare);
      model_.leave_out("face");
    }
    for (const auto& [mesh, size] : {std::pair(&primitives_.lines, 2), {&primitives_.points, 1}}) {
      google::protobuf::RepeatedField<std::uint32_t> all;
      all.Swap(mesh->mutable_indices());
      for (auto element = all.begin(); element != all.end(); element += size) {
        if (std::none_of(element, element + size, lacks)) {
          mesh->mutable_indices()->Add(element, element + size);
        }
      }
    }
  }

  void read_vertices(Element& vertices) {
    std::vector<const Property*> axes;
    for (const char* axis : {"x", "y", "z"}) {
      axes.push_back(vertices.find({axis}));
      if (axes.back() == nullptr) throw ReadError("the vertices have no property {}", axis);
    }
    const Property* const u = vertices.find({"texture_u", "texture_s", "s", "u"});
    const Property* const v = vertices.find({"texture_v", "texture_t", "t", "v"});
    for (std::uint32_t i = 0; i < vertices.count; ++i) {
      read_item(vertices, i);
      for (const Property* const axis : axes) positions_.Add(axis->values[0]);
      if (u == nullptr || v == nullptr) continue;
      vertex_uvs_.Add(u->values[0]);
      vertex_uvs_.Add(v->values[0]);
    }
  }

  void read_faces(Element& faces) {
    const Property* const corners =
        faces.find({"vertex_indices", "vertex_index"}, /*is_list=*/true);
    if (corners == nullptr || !corners->type->is_integer) {
      throw ReadError("the faces have no list of integers called vertex_indices");
    }
    const Property* const uvs = faces.find({"texcoord"}, /*is_list=*/true);
    v1::Mesh& mesh = primitives_.faces;
    for (std::uint32_t i = 0; i < faces.count; ++i) {
      read_item(faces, i);
      const std::size_t size = corners->values.size();
      if (size < 3) throw ReadError("face {} needs 3 corners or more, but has {}", i, size);
      for (const double vertex : corners->values) mesh.add_indices(vertex_from(vertex, "face"));
      mesh.add_face_sizes(static_cast<std::uint32_t>(size));
      if (uvs == nullptr) continue;
      if (uvs->values.size() == 2 * size)
        corner_uvs_.insert(corner_uvs_.end(), uvs->values.begin(), uvs->values.end());
      corner_uvs_.resize(std::size_t{2} * mesh.indices_size(), no_uv[0]);
    }
  }

  /// False if they do not name their ends in the usual way.
  bool read_edges(Element& edges) {
    const std::array ends = {edges.find({"vertex1"}), edges.find({"vertex2"})};
    for (const Property* const end : ends) {
      if (end == nullptr || !end->type->is_integer) return false;
    }
    for (std::uint32_t i = 0; i < edges.count; ++i) {
      read_item(edges, i);
      for (const Property* const end : ends)
        primitives_.lines.add_indices(vertex_from(end->values[0], "line"));
    }
    return true;
  }

  /// Memory grows with the values that are there, never with a length that is only declared.
  void read_item(Element& element, std::uint32_t item) {
    model_.note_progress(rest_.size(), size_);
    const auto place = [&] {
      return fmt::format("{} {} of {}", element.name, item + 1, element.count);
    };
    const auto next = [&](const NumberType& type) {
      const std::string_view bytes = byte_order_ ? rest_.substr(0, type.size) : take_word(rest_);
      if (bytes.size() < (byte_order_ ? type.size : 1))
        throw ReadError("the file is cut short in {}", place());
      if (byte_order_) {
        rest_.remove_prefix(type.size);
        return type.from_bytes(bytes, *byte_order_);
      }
      if (const std::optional<double> number = type.from_text(bytes)) return *number;
      if (rest_.empty())
        throw ReadError("the file is cut short in {}, or {} is no {}", place(), excerpt(bytes),
                        type.name);
      throw ReadError("{} has a value that is not a number of its declared type: {}", place(),
                      excerpt(bytes));
    };
    for (Property& property : element.properties) {
      const double length = property.length_type == nullptr ? 1 : next(*property.length_type);
      if (length < 0) throw ReadError("{} has a list of negative length", place());
      property.values.clear();
      for (auto left = static_cast<std::size_t>(length); left > 0; --left)
        property.values.push_back(next(*property.type));
    }
    if (byte_order_) return;
    if (const std::string_view extra = trim(take_line(rest_)); !extra.empty()) {
      throw ReadError("{} does not end its line, as the header has it: {} follows", place(),
                      excerpt(extra));
    }
  }

  std::string_view rest_;
  std::size_t size_;
  /// Absent for text.
  std::optional<std::endian> byte_order_;
  std::vector<Element> elements_;

  google::protobuf::RepeatedField<double> positions_;
  google::protobuf::RepeatedField<double> vertex_uvs_;
  std::vector<double> corner_uvs_;
  Primitives primitives_;
  ModelBuilder& model_;
};

}  // namespace

void read_ply(std::string_view bytes, ModelBuilder& model) {
  PlyReader(as_text(bytes), model).read();
}

}  // namespace hitscan::formats
