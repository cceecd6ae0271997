#pragma once

#include <algorithm>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "client/formats/read_error.h"
#include "client/formats/text.h"

namespace hitscan::formats {

using XmlNode = pugi::xml_node;

/// A name without its namespace prefix.
inline std::string_view local_name(std::string_view name) {
  return name.substr(name.find(':') + 1);
}

/// Calls `visit` for all beneath `root`, without recursion.
template <class Visit>
void for_each_descendant(XmlNode root, Visit visit) {
  root.find_node([&](XmlNode node) {
    visit(node);
    return false;
  });
}

/// UTF-8, UTF-16 or Latin-1. Elements lose their prefixes. No entity that a document defines is
/// expanded, and nothing is fetched. Throws `ReadError`, also if the root has another name.
inline pugi::xml_document parse_xml(std::string_view bytes, std::string_view root) {
  pugi::xml_document document;
  if (const auto result = document.load_buffer(bytes.data(), bytes.size()); !result) {
    throw ReadError("the XML is cut short or malformed at byte {}: {}", result.offset,
                    lower_case(result.description()));
  }
  for_each_descendant(document, [](XmlNode node) {
    const std::string_view name = node.name();
    if (local_name(name).size() < name.size()) node.set_name(std::string(local_name(name)).c_str());
  });
  if (const std::string_view found = document.document_element().name(); found != root) {
    throw ReadError("its root element is {}, not {}", excerpt(found), excerpt(root));
  }
  return document;
}

/// Calls `use` for each word of an element's text, which comments may break up.
template <class Use>
void for_each_word(XmlNode element, Use use) {
  for (const XmlNode part : element.children()) {
    std::string_view text = part.value();
    for (auto word = take_word(text); !word.empty(); word = take_word(text)) use(word);
  }
}

/// Throws `ReadError`.
inline double listed_number(std::string_view word) {
  if (const std::optional<double> number = parse_listed_number(word)) return *number;
  throw ReadError("{} is not a number", excerpt(word));
}

/// Throws `ReadError`, which names `owner`, unless `text` is `count` numbers.
inline std::vector<double> numbers_from(std::string_view text, std::size_t count,
                                        std::string_view owner) {
  std::vector<double> numbers;
  for (auto word = take_word(text); !word.empty(); word = take_word(text))
    numbers.push_back(listed_number(word));
  if (numbers.size() != count)
    throw ReadError("a {} needs {} numbers, but has {}", owner, count, numbers.size());
  return numbers;
}

/// Throws `ReadError` if it is absent, or no count or index.
inline std::uint32_t index_attribute(XmlNode element, const char* name) {
  const pugi::xml_attribute attribute = element.attribute(name);
  if (!attribute) throw ReadError("a <{}> has no {}", element.name(), name);
  return index_from(trim(attribute.value()), "a count or an index");
}

}  // namespace hitscan::formats
