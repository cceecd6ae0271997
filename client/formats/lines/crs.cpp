#include "client/formats/lines/crs.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <vector>

#include "client/formats/json.h"

namespace hitscan::formats {
namespace {

/// A name, a link, or the type and code that came before GeoJSON 1.0.
std::string stated_name(std::string_view member) {
  const Json crs = Json::parse(member);
  const Json properties = crs.value("properties", Json());
  const auto text_of = [](const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  };
  for (const char* key : {"name", "href", "urn"}) {
    if (properties.contains(key)) return text_of(properties[key]);
  }
  if (!properties.contains("code")) return std::string(member);
  return text_of(crs.value("type", Json())) + ':' + text_of(properties["code"]);
}

/// In lower case.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (const unsigned char c : name) {
    if (std::isalnum(c) != 0) {
      words.back() += static_cast<char>(std::tolower(c));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  return words;
}

}  // namespace

std::string crs_name(std::string_view member) {
  // Each differs from its EPSG code at most in the order of its axes, which files ignore, or in
  // having heights.
  static const std::map<std::string, std::string> synonyms = {
      {"crs84", "4326"}, {"crs84h", "4326"}, {"4979", "4326"},  {"crs83", "4269"},
      {"crs27", "4267"}, {"900913", "3857"}, {"102100", "3857"}};
  if (member.empty()) return {};
  std::string name = stated_name(member);
  if (is_wkt(name)) return name;  // WKT cites the codes of its parts too.
  for (const char* alias : {"crs:84", "wgs84", "wgs 84"}) {
    if (lower_case(name) == alias) name = "CRS84";
  }

  bool is_epsg = false;
  for (const std::string& word : words_of(name)) {
    if (synonyms.contains(word)) return "EPSG:" + synonyms.at(word);
    // A shorter number is a part of the register's version. A second code is for heights.
    if (is_epsg && word.size() >= 4 && parse_integer(word)) return "EPSG:" + word;
    is_epsg |= word == "epsg";
  }
  return name;
}

std::string crs_definition(std::string_view member) {
  if (member.empty()) return {};
  const std::string stated = stated_name(member);
  const bool has_heights = stated.starts_with("urn:ogc:def:crs,") ||
                           stated.find('+') != std::string::npos || stated.ends_with(":4979");
  return has_heights ? stated : crs_name(member);
}

std::string crs_member(std::string_view name) {
  return fmt::format(R"({{"type":"name","properties":{{"name":{}}}}})",
                     Json(valid_utf8(name)).dump());
}

}  // namespace hitscan::formats
