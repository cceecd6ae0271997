#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hitscan::api {

/// Bytes that lie in pieces, as a transport received them.
class ScatteredBytes {
 public:
  ScatteredBytes() = default;

  /// Empty so far. `owner` keeps the pieces to come alive.
  explicit ScatteredBytes(std::shared_ptr<const void> owner) : owner_(std::move(owner)) {}

  /// In one piece.
  explicit ScatteredBytes(std::string whole);

  void append(std::string_view piece);

  /// Adds a stretch of `other`, and shares its owner.
  void append(const ScatteredBytes& other, std::size_t first, std::size_t size);

  [[nodiscard]] std::size_t size() const { return ends_.empty() ? 0 : ends_.back(); }

  /// Fills `out` with the bytes from `first` on.
  void copy(std::size_t first, std::span<std::byte> out) const;

  /// In one piece, which is copied only if it must be.
  [[nodiscard]] ScatteredBytes joined() const;

  /// Of bytes that are in one piece.
  [[nodiscard]] std::string_view view() const { return pieces_.empty() ? "" : pieces_.front(); }

 private:
  template <class Visit>
  void for_each_piece(std::size_t first, std::size_t size, const Visit& visit) const;

  std::shared_ptr<const void> owner_;
  std::vector<std::string_view> pieces_;
  /// Where each piece ends in the whole.
  std::vector<std::size_t> ends_;
};

}  // namespace hitscan::api
