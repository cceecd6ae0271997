// Read as a stream of events, since a document in memory is ten times the size of its text.
#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "client/formats/json.h"
#include "client/formats/lines/geojson_coordinates.h"
#include "client/formats/lines/json_events.h"
#include "client/formats/lines/line_work.h"

namespace hitscan::formats {
namespace {

/// RFC 7946 advises against nesting collections at all.
constexpr std::size_t deepest_collection = 100;

using Kind = JsonToken::Kind;

/// Passes over one value, and writes it out again if it has somewhere to.
class ValueCopier {
 public:
  [[nodiscard]] std::size_t depth() const { return depth_; }

  void start(const JsonToken& first, std::string* copy) {
    copy_ = copy;
    add(first);
  }
  void add(const JsonToken& value) {
    if (value.opens()) ++depth_;
    if (copy_ == nullptr) return;
    if (!copy_->empty() && std::string_view("[{:").find(copy_->back()) == std::string_view::npos) {
      *copy_ += ',';
    }
    *copy_ += value.kind == Kind::string ? Json(value.text).dump() : std::string(value.text);
  }
  void add_key(std::string_view key) {
    add({Kind::string, key});
    if (copy_ != nullptr) *copy_ += ':';
  }
  void close(char bracket) {
    --depth_;
    if (copy_ != nullptr) *copy_ += bracket;
  }

 private:
  std::size_t depth_ = 0;
  std::string* copy_ = nullptr;
};

/// The members that hold geometry. Each type of object has just one.
enum Content : std::uint8_t { features, geometry, geometries, coordinates, none };
constexpr std::array<std::string_view, 4> content_keys = {"features", "geometry", "geometries",
                                                          "coordinates"};

Content content_of(std::string_view type) {
  if (type == "FeatureCollection") return features;
  if (type == "Feature") return geometry;
  return type == "GeometryCollection" ? geometries : coordinates;
}

/// An object of GeoJSON that is open.
struct GeoJsonObject {
  enum class Role : std::uint8_t { document, feature, shape };
  enum class Within : std::uint8_t { itself, list, properties };

  Role role;
  Within within = Within::itself;
  std::optional<std::string> type = {};
  std::bitset<content_keys.size()> has = {};
  /// Whose list it is within.
  Content listed = none;
  GeoJsonCoordinates positions = {};

  /// `none` until that is known.
  [[nodiscard]] Content content() const {
    if (role == Role::feature) return geometry;
    return type ? content_of(*type) : none;
  }
};
using Role = GeoJsonObject::Role;
using Within = GeoJsonObject::Within;

/// The best of the values that have been offered.
struct Choice {
  std::string text;
  int rank = 0;

  void offer(const JsonToken& value, int its_rank) {
    if (its_rank > rank && value.can_name()) *this = {std::string(value.text), its_rank};
  }
};

/// The public methods are those that `JsonEvents` calls.
class GeoJsonReader {
 public:
  explicit GeoJsonReader(const LineOptions& options) : options_(options) {
    lines_.records.noun = "feature";
  }

  LineWork read(std::string_view text) && {
    try {
      JsonEvents(text, *this).read();
    } catch (const ReadError& error) {
      const bool is_in_feature = objects_.size() > 1 && objects_[1].role == Role::feature;
      if (!is_in_feature && (document_count_ < 2 || objects_.empty())) throw;
      throw ReadError("features[{}]: {}", feature_, error.what());
    }
    if (!options_.name_field.empty() && !has_name_field_) {
      throw ReadError("no feature has the property {}", excerpt(options_.name_field));
    }
    return std::move(lines_);
  }

  void note_progress(std::size_t bytes_left) { options_.on_bytes_left(bytes_left); }

  void key(std::string_view text) {
    if (passage_.depth() > 0) {
      passage_.add_key(text);
    } else {
      key_ = text;
    }
  }

  void add(const JsonToken& value) {
    if (passage_.depth() > 0) {
      passage_.add(value);
    } else if (objects_.empty()) {
      open(value, Role::document, "GeoJSON");
    } else if (GeoJsonObject& object = objects_.back(); object.positions.is_open()) {
      add_coordinate(object.positions, value);
    } else if (object.within == Within::properties) {
      add_property(value);
    } else if (object.within == Within::itself) {
      add_member(object, value);
    } else if (object.listed == features) {
      open(value, Role::feature, fmt::format("features[{}]", feature_));
    } else {
      open_geometry(value);
    }
  }

  void close(char bracket) {
    if (passage_.depth() > 0) {
      passage_.close(bracket);
      if (passage_.depth() == 0 && !crs_.empty()) lines_.state_crs(std::exchange(crs_, {}));
    } else if (GeoJsonObject& object = objects_.back(); object.positions.is_open()) {
      object.positions.close_array();
    } else if (object.within != Within::itself) {
      object.within = Within::itself;
    } else {
      finish(object);
      objects_.pop_back();
    }
  }

 private:
  void open(const JsonToken& value, Role role, std::string_view what) {
    value.require(Kind::object, what);
    if (objects_.size() > deepest_collection + 2) {
      throw ReadError("collections nest more than {} deep", deepest_collection);
    }
    if (role != Role::shape) forget_feature();
    if (role == Role::document) ++document_count_;
    objects_.push_back({role});
  }

  void open_geometry(const JsonToken& value) {
    if (value.kind != Kind::null) return open(value, Role::shape, "a geometry");
    ++lines_.left_out["empty feature"];
  }

  static void add_coordinate(GeoJsonCoordinates& positions, const JsonToken& value) {
    if (value.kind == Kind::array) return positions.open_array();
    if (value.kind == Kind::object) value.require(Kind::array, "a position");
    positions.add_value(value.kind == Kind::number ? std::optional(value.number) : std::nullopt);
  }

  void add_property(JsonToken value) {
    std::string shortest;
    if (options_.shorten_numbers && value.kind == Kind::number && !parse_integer(value.text)) {
      value.text = shortest = Json(value.number).dump();
    }
    const int rank = options_.rank_as_name(key_);
    has_name_field_ = has_name_field_ || rank > 0;
    name_.offer(value, rank);
    id_.offer(value, LineOptions::rank_as_id(key_));
    if (!options_.keep_attributes || key_.starts_with(own_property_prefix)) {
      return passage_.start(value, nullptr);
    }
    const std::uint32_t column = lines_.records.column_called(key_);
    if (value.kind == Kind::string) return attributes_.push_back({column, std::string(value.text)});
    attributes_.push_back({column, "", true});
    passage_.start(value, &attributes_.back().text);
  }

  void add_member(GeoJsonObject& object, const JsonToken& value) {
    const auto content =
        static_cast<Content>(std::ranges::find(content_keys, key_) - content_keys.begin());
    if (content != none && (object.content() == content || object.content() == none)) {
      return add_content(object, content, value);
    }
    if (key_ == "type" && object.role != Role::feature) {
      value.require(Kind::string, "\"type\"");
      object.type = value.text;
    } else if (key_ == "id" && object.role != Role::shape) {
      id_.offer(value, std::numeric_limits<int>::max());
    } else if (key_ == "properties" && object.role != Role::shape && value.kind == Kind::object) {
      object.within = Within::properties;
      return;
    } else if (key_ == "crs" && value.kind == Kind::object) {
      return passage_.start(value, &crs_);
    }
    passage_.start(value, nullptr);
  }

  void add_content(GeoJsonObject& object, Content content, const JsonToken& value) {
    if (object.has[content]) throw ReadError("\"{}\" comes twice", key_);
    if (object.role == Role::shape && (content == features || content == geometry)) {
      throw ReadError("a geometry must not have \"{}\"", key_);
    }
    object.has[content] = true;
    if (content == geometry) return open_geometry(value);
    value.require(Kind::array, '"' + key_ + '"');
    if (content == coordinates) return object.positions.open_array();
    object.within = Within::list;
    object.listed = content;
  }

  void finish(GeoJsonObject& object) {
    const Content content = object.content();
    if (content == none) throw ReadError("\"type\" is missing");
    if (content == coordinates || (object.role == Role::shape && content != geometries)) {
      const auto type = GeoJsonCoordinates::type_called(*object.type);
      if (object.has[coordinates]) object.positions.add_to(lines_, type, options_.keep_attributes);
    }
    if (!object.has[content]) throw ReadError("\"{}\" is missing", content_keys[content]);
    for (std::size_t other = 0; other < content_keys.size(); ++other) {
      if (other == content || !object.has[other]) continue;
      throw ReadError("a {} must not have \"{}\"", *object.type, content_keys[other]);
    }
    if (object.role == Role::shape || content == features) return;
    lines_.end_record({feature_++, id_.text, name_.text, std::move(attributes_)});
  }

  void forget_feature() {
    id_ = name_ = {};
    attributes_.clear();
  }

  const LineOptions& options_;
  LineWork lines_;
  std::vector<GeoJsonObject> objects_;
  std::string key_;
  ValueCopier passage_;
  /// The `crs` member that is being read. PostGIS writes one for each geometry.
  std::string crs_;
  bool has_name_field_ = false;
  std::size_t document_count_ = 0;

  // Of the feature that is being read.
  std::uint32_t feature_ = 0;
  Choice id_;
  Choice name_;
  std::vector<Attribute> attributes_;
};

}  // namespace

LineWork read_geojson(std::string_view bytes, const LineOptions& options) {
  return GeoJsonReader(options).read(as_text(bytes));
}

}  // namespace hitscan::formats
