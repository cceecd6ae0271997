// clang-format off: the reader uses these two without including them.
#include <CGAL/IO/Color.h>
#include <CGAL/assertions.h>
#include <CGAL/IO/PLY/PLY_reader.h>
// clang-format on

#include <array>
#include <cstdint>
#include <functional>
#include <sstream>
#include <utility>

#include "client/formats/model_readers.h"
#include "client/formats/read_error.h"
#include "client/formats/text.h"

// CGAL's read_PLY takes only some types of coordinate and index, and gives no cause when it
// fails, so this drives the reader beneath it.
namespace hitscan::formats {
namespace {

namespace cgal = CGAL::IO::internal;
using Property = cgal::PLY_read_number;

template <class... Types>
struct TypeList {};
using Integers =
    TypeList<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t>;
using Numbers = TypeList<float, double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t,
                         std::int32_t, std::uint32_t>;

/// Adds the value that a property has just read to a mesh.
using Store = std::function<void()>;

/// A `Store` that passes the property's value to `use`. Empty if it is no `Typed<T>` for any T.
template <template <class> class Typed, class... Types, class Use>
Store store_for(const Property* property, TypeList<Types...> /*types*/, Use use) {
  Store store;
  const auto bind = [&](const auto* typed) {
    if (typed != nullptr) store = [typed, use] { use(typed->buffer()); };
  };
  (bind(dynamic_cast<const Typed<Types>*>(property)), ...);
  return store;
}

const Property* find_property(cgal::PLY_element& element, std::string_view name) {
  for (std::size_t i = 0; i < element.number_of_properties(); ++i) {
    if (element.property(i)->name() == name) return element.property(i);
  }
  return nullptr;
}

Store coordinate_store(cgal::PLY_element& vertices, std::string_view axis, v1::Mesh& mesh) {
  Store store = store_for<cgal::PLY_read_typed_number>(
      find_property(vertices, axis), Numbers(),
      [&mesh](auto coordinate) { mesh.add_positions(coordinate); });
  if (!store) throw ReadError("the vertices have no property {}", axis);
  return store;
}

Store face_store(cgal::PLY_element& faces, v1::Mesh& mesh) {
  const Property* list = find_property(faces, "vertex_indices");
  if (list == nullptr) list = find_property(faces, "vertex_index");
  Store store = store_for<cgal::PLY_read_typed_list>(list, Integers(), [&mesh](const auto& face) {
    if (face.size() < 3) {
      throw ReadError("face {} needs 3 corners or more, but has {}", mesh.face_sizes_size(),
                      face.size());
    }
    for (const auto index : face) {
      if (std::cmp_less(index, 0)) throw ReadError("a face uses vertex {}", index);
      mesh.add_indices(static_cast<std::make_unsigned_t<decltype(index)>>(index));
    }
    mesh.add_face_sizes(static_cast<std::uint32_t>(face.size()));
  });
  if (!store) throw ReadError("the faces have no list of integers called vertex_indices");
  return store;
}

std::vector<Store> stores_for(cgal::PLY_element& element, v1::Mesh& mesh) {
  if (element.name() == "face") return {face_store(element, mesh)};
  if (element.name() != "vertex") return {};
  return {coordinate_store(element, "x", mesh), coordinate_store(element, "y", mesh),
          coordinate_store(element, "z", mesh)};
}

/// Thrown through CGAL at the first bad value. Left alone, it goes on to size a list from it.
using StreamFailure = std::ios::failure;

/// Takes one property of one item from the stream.
using Step = std::function<void(std::istream&)>;

template <template <class> class Typed>
bool is_real(const Property* property) {
  return dynamic_cast<const Typed<float>*>(property) != nullptr ||
         dynamic_cast<const Typed<double>*>(property) != nullptr;
}

void skip_word(std::istream& stream) {
  std::string word;
  stream >> word;
}

void skip_list(std::istream& stream) {
  std::size_t size = 0;
  for (stream >> size; size > 0; --size) skip_word(stream);
}

/// CGAL cannot read nan or inf from text, so there the reals that are not used are passed over.
std::vector<Step> steps_for(cgal::PLY_element& element, bool ascii) {
  std::vector<Step> steps;
  for (std::size_t i = 0; i < element.number_of_properties(); ++i) {
    const Property* const property = element.property(i);
    const std::string& name = property->name();
    const bool is_coordinate =
        element.name() == "vertex" && (name == "x" || name == "y" || name == "z");
    if (ascii && !is_coordinate && is_real<cgal::PLY_read_typed_number>(property)) {
      steps.emplace_back(skip_word);
    } else if (ascii && is_real<cgal::PLY_read_typed_list>(property)) {
      steps.emplace_back(skip_list);
    } else {
      steps.emplace_back([property](std::istream& stream) { property->get(stream); });
    }
  }
  return steps;
}

void read_element(cgal::PLY_element& element, bool ascii, std::istream& stream, v1::Mesh& mesh) {
  const std::vector<Step> steps = steps_for(element, ascii);
  const std::vector<Store> stores = stores_for(element, mesh);
  std::size_t item = 0;
  const auto place = [&] {
    return fmt::format("{} {} of {}", element.name(), item + 1, element.number_of_items());
  };
  try {
    for (; item < element.number_of_items(); ++item) {
      for (const Step& step : steps) step(stream);
      for (const Store& store : stores) store();
    }
  } catch (const StreamFailure&) {
    if (stream.rdbuf()->in_avail() <= 0) throw ReadError("the file is cut short in {}", place());
    throw ReadError("{} has a value that is not a number of its declared type", place());
  } catch (const std::length_error&) {
    throw ReadError("{} has a list of negative length", place());
  }
}

struct Header {
  std::string text;
  std::size_t properties = 0;
  bool ascii = false;
};

/// Removes the header from `rest`, and returns the lines of it that CGAL needs. CGAL stumbles on
/// a blank line or an early comment, and crashes on a property that has no element.
Header take_header(std::string_view& rest) {
  Header header;
  bool in_element = false;
  if (std::string_view start = rest; take_word(start) != "ply") {
    throw ReadError("the file does not start with \"ply\"");
  }
  // Lines end in LF alone, because binary data after a CR could start with one.
  for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
    const std::string_view line = rest.substr(0, end + 1);
    rest.remove_prefix(line.size());
    std::string_view words = line;
    const std::string_view keyword = take_word(words);
    if (keyword.empty() || keyword == "comment" || keyword == "obj_info") continue;
    header.text += line;
    if (keyword == "end_header") return header;
    if (keyword == "format") header.ascii = take_word(words) == "ascii";
    if (keyword == "element") in_element = true;
    if (keyword == "property") {
      if (!in_element) throw ReadError("the header has a property before any element");
      ++header.properties;
    }
  }
  throw ReadError("the file is cut short in its header, or its lines do not end in LF");
}

/// CGAL passes over a property of a type that it does not know, and would misread all after it.
void require_all_properties(cgal::PLY_reader& reader, const Header& header) {
  std::size_t known = 0;
  for (std::size_t i = 0; i < reader.number_of_elements(); ++i) {
    known += reader.element(i).number_of_properties();
  }
  if (known != header.properties) throw ReadError("the header has a property of an unknown type");
}

void read_body(std::string body, cgal::PLY_reader& reader, bool ascii, ModelBuilder& model) {
  std::istringstream stream(std::move(body));
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  v1::Mesh mesh;
  for (std::size_t i = 0; i < reader.number_of_elements(); ++i) {
    cgal::PLY_element& element = reader.element(i);
    if (element.number_of_items() == 0 || element.number_of_properties() == 0) continue;
    read_element(element, ascii, stream, mesh);
    if (element.name() != "vertex" && element.name() != "face") {
      model.leave_out(excerpt(element.name()) + " element", element.number_of_items());
    }
  }
  const std::string_view after =
      stream.view().substr(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  if (!trim(after).empty()) {
    throw ReadError("the file holds more than its header declares: {}",
                    ascii ? excerpt(trim(after))
                          : fmt::format("its elements end at byte {} of {} after the header",
                                        stream.view().size() - after.size(), stream.view().size()));
  }
  if (mesh.positions().empty() && mesh.indices().empty()) return;
  if (mesh.indices().empty()) mesh.set_topology(v1::TOPOLOGY_POINTS);
  model.add_part("", std::move(mesh));
}

}  // namespace

void read_ply(std::string bytes, ModelBuilder& model) {
  std::string_view body = as_text(bytes);
  const Header header = take_header(body);
  cgal::PLY_reader reader(/*verbose=*/false);
  if (std::istringstream text(header.text); !reader.init(text)) {
    throw ReadError("the header is malformed");
  }
  require_all_properties(reader, header);

  bytes.erase(0, bytes.size() - body.size());
  try {
    read_body(std::move(bytes), reader, header.ascii, model);
  } catch (const ReadError& error) {
    if (header.ascii || !header.text.ends_with("\r\n")) throw;
    throw ReadError("{}; it is binary, and its line ends may have been converted to CRLF",
                    error.what());
  }
}

}  // namespace hitscan::formats
