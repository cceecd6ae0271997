#include "core/planar/noding/distinct_segments.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <tuple>

namespace hitscan::planar {

DistinctSegments::DistinctSegments(const SegmentSet& set, const CancellationCheck& check_cancelled)
    : numbers_(set.size()) {
  const auto ends_of = [&](std::uint32_t i) {
    const auto [p, q, extent] = set[i];
    return precedes(q, p) ? std::tuple(q.x, q.y, p.x, p.y) : std::tuple(p.x, p.y, q.x, q.y);
  };
  const auto hash = [&](std::uint32_t i) { return absl::HashOf(ends_of(i)); };
  const auto equal = [&](std::uint32_t i, std::uint32_t j) { return ends_of(i) == ends_of(j); };
  absl::flat_hash_set<std::uint32_t, decltype(hash), decltype(equal)> firsts(set.size(), hash,
                                                                             equal);
  coords_.reserve(4 * set.size());
  for (std::uint32_t i = 0; i < set.size(); ++i) {
    if (i % 65'536 == 0) check_cancelled();
    const auto [first, is_new] = firsts.insert(i);
    numbers_[i] = is_new ? static_cast<std::uint32_t>(copy_counts_.size()) : numbers_[*first];
    if (is_new) {
      const auto [p, q, extent] = set[i];
      coords_.insert(coords_.end(), {p.x, p.y, q.x, q.y});
      copy_counts_.push_back(0);
    }
    ++copy_counts_[numbers_[i]];
  }
}

}  // namespace hitscan::planar
