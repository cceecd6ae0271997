#pragma once

#include <tbb/enumerable_thread_specific.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/cancellation.h"
#include "core/planar/broad_phase/box_filter.h"
#include "core/planar/broad_phase/joints.h"
#include "core/planar/broad_phase/meeting_pairs.h"
#include "core/planar/broad_phase/region.h"

namespace hitscan::planar {

/// Tests pairs of entries, from any thread, and keeps those that meet. It is shown no pair twice.
class PairCollector {
 public:
  /// Entries are numbered through the first set and on through the second, which starts at
  /// `first_of_b`: zero for one set against itself.
  PairCollector(const Joints& joints, Joins joins, std::size_t size_of_a, std::uint32_t first_of_b,
                std::size_t most, const CancellationCheck& check_cancelled);

  [[nodiscard]] Joins joins() const { return joins_; }

  /// Tests every pair; each once if `a` and `b` are the same span.
  void test_all(std::span<const IndexedSegment> a, std::span<const IndexedSegment> b);

  /// Tests the pairs whose boxes overlap, or returns false having tested none. See `BoxFilter`.
  [[nodiscard]] bool test_overlapping_boxes(std::span<const IndexedSegment> a,
                                            std::span<const IndexedSegment> b,
                                            const Region& region);

  /// Counts steps of work done elsewhere towards the next cancellation check.
  void count_work(std::size_t steps) { count_work(workers_.local(), steps); }

  [[nodiscard]] std::vector<SegmentPair> take_sorted();

 private:
  /// Pairs are kept in bins by the high bits of a, so that each bin can be sorted by itself.
  static constexpr int bin_bits = 6;

  struct Worker {
    BoxFilter box_filter;
    std::array<std::vector<std::uint64_t>, 1 << bin_bits> bins;  // Of pairs; a is the high half.
    std::size_t steps = 0;  // Since the last cancellation check.
  };

  void test(Worker& worker, std::span<const IndexedSegment> a, std::span<const IndexedSegment> b,
            std::span<const CandidatePair> candidates);
  void keep(Worker& worker, std::span<const SegmentPair> pairs);
  void count_pairs(std::size_t pairs);
  void count_work(Worker& worker, std::size_t steps) const;

  const Joints& joints_;
  Joins joins_;
  int bin_shift_;
  std::size_t bin_count_;
  std::uint32_t first_of_b_;
  std::size_t most_;
  const CancellationCheck& check_cancelled_;
  std::atomic<std::size_t> pairs_ = 0;
  tbb::enumerable_thread_specific<Worker> workers_;
};

}  // namespace hitscan::planar
