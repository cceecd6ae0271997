#include "handlers/scattered_bytes.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace hitscan::api {

template <class Visit>
void ScatteredBytes::for_each_piece(std::size_t first, std::size_t size, const Visit& visit) const {
  for (auto i = std::ranges::upper_bound(ends_, first) - ends_.begin(); size > 0; ++i) {
    const std::string_view piece = pieces_[i].substr(first - (ends_[i] - pieces_[i].size()), size);
    visit(piece);
    first += piece.size();
    size -= piece.size();
  }
}

ScatteredBytes::ScatteredBytes(std::string whole) {
  const auto owner = std::make_shared<const std::string>(std::move(whole));
  owner_ = owner;
  append(*owner);
}

void ScatteredBytes::append(std::string_view piece) {
  if (piece.empty()) return;
  ends_.push_back(size() + piece.size());
  pieces_.push_back(piece);
}

void ScatteredBytes::append(const ScatteredBytes& other, std::size_t first, std::size_t size) {
  owner_ = other.owner_;
  other.for_each_piece(first, size, [this](std::string_view piece) { append(piece); });
}

void ScatteredBytes::copy(std::size_t first, std::span<std::byte> out) const {
  for_each_piece(first, out.size(), [&](std::string_view piece) {
    std::memcpy(out.data(), piece.data(), piece.size());
    out = out.subspan(piece.size());
  });
}

ScatteredBytes ScatteredBytes::joined() const {
  if (pieces_.size() <= 1) return *this;
  std::string whole;
  whole.reserve(size());
  for (const std::string_view piece : pieces_) whole.append(piece);
  return ScatteredBytes(std::move(whole));
}

}  // namespace hitscan::api
