#include "core/planar/broad_phase/division.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>
#include <variant>

namespace hitscan::planar {
namespace {

/// A line that rules out a smaller share of the pairs is not used. This bounds the recursion.
constexpr double least_gain = 1.0 / 16;

enum class LineSide : std::uint8_t { below, above, across };

using Axis = double Point2::*;

/// The line where one coordinate is `at`. Points on it count as above.
class AxisDivider {
 public:
  AxisDivider(Axis axis, double at, const Region& region)
      : axis_(axis),
        at_(std::clamp(at, region.low.*axis, region.high.*axis)),
        below_(region),
        above_(region) {
    below_.high.*axis = at_;
    above_.low.*axis = at_;
  }

  [[nodiscard]] LineSide side_of(const Segment& segment) const {
    const Region bounds = bounds_of(segment);
    const bool starts_above = (axis_ == &Point2::x ? bounds.low.x : bounds.low.y) >= at_;
    const bool ends_above = (axis_ == &Point2::x ? bounds.high.x : bounds.high.y) >= at_;
    if (starts_above == ends_above) [[likely]] {
      return static_cast<LineSide>(starts_above);
    }
    if (passes_by(segment, above_)) return LineSide::below;
    return passes_by(segment, below_) ? LineSide::above : LineSide::across;
  }

  [[nodiscard]] const Region& below() const { return below_; }
  [[nodiscard]] const Region& above() const { return above_; }

 private:
  Axis axis_;
  double at_;
  Region below_;
  Region above_;
};

/// The line of a segment, with its right side as below. Points on it count as above.
class SlantedDivider {
 public:
  SlantedDivider(Point2 from, Point2 through, const Region& region, Joins joins)
      : line_{from, through}, region_(region), joins_(joins) {}

  [[nodiscard]] LineSide side_of(const Segment& segment) const {
    if (joins_ == Joins::left_out && segment.extent == Extent::segment) {
      // One that only ends on the line is to one side, so spokes from one point are parted.
      const int sum = static_cast<int>(line_.side_of(segment.first)) +
                      static_cast<int>(line_.side_of(segment.second));
      return sum != 0 ? static_cast<LineSide>(sum > 0) : LineSide::across;
    }
    const bool starts_above = is_above(segment.first);
    bool stays = false;
    if (segment.extent == Extent::segment) {
      stays = is_above(segment.second) == starts_above;
    } else {
      const Sign heading = line_.turn_to(segment);
      stays = heading == Sign::zero ||
              (segment.extent == Extent::ray && (heading == Sign::positive) == starts_above);
    }
    return stays ? static_cast<LineSide>(starts_above) : LineSide::across;
  }

  [[nodiscard]] const Region& below() const { return region_; }
  [[nodiscard]] const Region& above() const { return region_; }

 private:
  [[nodiscard]] bool is_above(Point2 point) const { return line_.side_of(point) != Sign::negative; }

  Segment line_;
  Region region_;
  Joins joins_;
};

using Divider = std::variant<AxisDivider, SlantedDivider>;

/// The shares of a list that lie to each side of a line.
struct Shares {
  double below;
  double above;
};

/// The share of all pairs that a line rules out.
double gain_of(Shares a, Shares b) { return a.below * b.above + a.above * b.below; }

Shares shares_of(const Runs& runs) {
  const auto size = static_cast<double>(runs.all.size());
  return {static_cast<double>(runs.below_size) / size, static_cast<double>(runs.above_size) / size};
}

double middle_of(const Segment& segment, Axis axis) {
  return (segment.first.*axis + segment.second.*axis) / 2;
}

/// A few entries that stand for a list.
class Sample {
 public:
  static constexpr std::size_t size = 16;

  explicit Sample(std::span<const IndexedSegment> entries) {
    std::uint32_t fraction = 0;
    for (Segment& segment : segments_) {
      fraction += golden_step;
      segment = entries[(fraction * std::uint64_t{entries.size()}) >> 32];
    }
  }

  [[nodiscard]] const Segment& operator[](std::size_t i) const { return segments_[i]; }

  /// The axis along which the segments are spread the wider, then the other.
  [[nodiscard]] std::array<Axis, 2> axes() const {
    Region spread = no_region;
    for (const Segment& segment : segments_) {
      const Point2 middle{middle_of(segment, &Point2::x), middle_of(segment, &Point2::y)};
      spread = hull(spread, {middle, middle});
    }
    if (spread.high.x - spread.low.x > spread.high.y - spread.low.y) {
      return {&Point2::x, &Point2::y};
    }
    return {&Point2::y, &Point2::x};
  }

  [[nodiscard]] double median(Axis axis) const {
    std::array<double, size> middles;
    for (std::size_t i = 0; i < size; ++i) middles[i] = middle_of(segments_[i], axis);
    std::nth_element(middles.begin(), middles.begin() + size / 2, middles.end());
    return middles[size / 2];
  }

  template <class Line>
  [[nodiscard]] Shares shares(const Line& line) const {
    Shares shares{};
    for (const Segment& segment : segments_) {
      const LineSide side = line.side_of(segment);
      shares.below += static_cast<double>(side == LineSide::below) / size;
      shares.above += static_cast<double>(side == LineSide::above) / size;
    }
    return shares;
  }

 private:
  std::array<Segment, size> segments_;
};

/// Tries lines on a sample of each list, the cheapest kind first, until one is good enough.
std::optional<Divider> choose_divider(std::span<const IndexedSegment> a,
                                      std::span<const IndexedSegment> b, const Region& region,
                                      Joins joins) {
  constexpr std::size_t slanted_tries = 4;
  // A line through the middle of both lists gains a half. Small lists repay less searching.
  const double good_gain = a.size() * b.size() > 50'000 ? 0.4 : 0.18;

  const std::array both{Sample(a), Sample(b)};
  const auto samples = std::span(both).first(a.data() == b.data() ? 1 : 2);
  std::optional<Divider> best;
  double best_gain = least_gain;
  const auto suffices = [&](const auto& line) {
    const double gain = gain_of(both[0].shares(line), both[1].shares(line));
    if (gain > best_gain) {
      best = line;
      best_gain = gain;
    }
    return gain >= good_gain;
  };

  for (std::size_t i = 0; i < 2; ++i) {
    for (const Sample& sample : samples) {
      const Axis axis = sample.axes()[i];
      if (suffices(AxisDivider(axis, sample.median(axis), region))) return best;
    }
  }
  for (std::size_t i = 0; i < slanted_tries; ++i) {
    for (const Sample& sample : samples) {
      // The direction decides which side gets the segments that lie on the line.
      auto [from, through] = std::pair(sample[i].first, sample[i].second);
      if (i % 2 == 1) std::swap(from, through);
      if (suffices(SlantedDivider(from, through, region, joins))) return best;
    }
  }
  return best;
}

/// Moves the padding too. `std::swap` writes field by field and then reads by whole words, which
/// stalls when the next swap touches the same entry.
void swap_bytes(IndexedSegment& a, IndexedSegment& b) {
  using Bytes = std::array<std::byte, sizeof(IndexedSegment)>;
  const auto from_a = std::bit_cast<Bytes>(a);
  const auto from_b = std::bit_cast<Bytes>(b);
  std::memcpy(static_cast<void*>(&a), from_b.data(), sizeof(IndexedSegment));
  std::memcpy(static_cast<void*>(&b), from_a.data(), sizeof(IndexedSegment));
}

template <class Line>
Runs sort_by(const Line line, std::span<IndexedSegment> entries) {
  // The runs grow as below, above, unseen, across. Which of the first two an entry joins is a coin
  // toss, so no branch depends on it.
  std::size_t below = 0;
  std::size_t seen = 0;
  std::size_t across = entries.size();
  while (seen < across) {
    const LineSide side = line.side_of(entries[seen]);
    if (side == LineSide::across) {
      std::swap(entries[seen], entries[--across]);
    } else {
      swap_bytes(entries[seen++], entries[below]);
      below += static_cast<std::size_t>(side == LineSide::below);
    }
  }
  const std::size_t above = seen - below;
  const std::size_t misplaced = std::min(above, entries.size() - across);
  std::ranges::swap_ranges(entries.subspan(below, misplaced), entries.last(misplaced));
  return {entries, below, above};
}

}  // namespace

std::optional<Division> divide(std::span<IndexedSegment> a, std::span<IndexedSegment> b,
                               const Region& region, Joins joins) {
  const std::optional<Divider> divider = choose_divider(a, b, region, joins);
  if (!divider) return std::nullopt;
  const Division division = std::visit(
      [&](const auto& line) {
        const Runs of_a = sort_by(line, a);
        const Runs of_b = a.data() == b.data() ? of_a : sort_by(line, b);
        return Division{of_a, of_b, line.below(), line.above()};
      },
      *divider);
  if (gain_of(shares_of(division.a), shares_of(division.b)) < least_gain) return std::nullopt;
  return division;
}

void gather_halves(std::span<IndexedSegment> entries) {
  const Axis axis = Sample(entries).axes()[0];
  std::ranges::nth_element(entries, entries.begin() + std::ssize(entries) / 2, {},
                           [axis](const IndexedSegment& entry) { return middle_of(entry, axis); });
}

}  // namespace hitscan::planar
