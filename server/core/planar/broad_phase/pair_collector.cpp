#include "core/planar/broad_phase/pair_collector.h"

#include <hwy/contrib/sort/vqsort.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/planar/predicates/intersection.h"

namespace hitscan::planar {
namespace {

/// A step is one entry moved or one pair tested: some tens of nanoseconds.
constexpr std::size_t steps_between_checks = 30'000;

/// Candidates that are tested between two looks at the limit.
constexpr std::size_t batch_size = 256;

/// A small set has one bin, and so needs no second thread.
constexpr int least_bin_shift = 11;

/// Whether two segments with a common point share more than that.
bool overlap(const Segment& a, const Segment& b) {
  return !a.is_point() && !b.is_point() && a.turn_to(b) == Sign::zero &&
         contact_of(a, b) == Contact::overlap;
}

}  // namespace

PairCollector::PairCollector(const Joints& joints, Joins joins, std::size_t size_of_a,
                             std::uint32_t first_of_b, std::size_t most,
                             const CancellationCheck& check_cancelled)
    : joints_(joints),
      joins_(joins),
      bin_shift_(std::max(static_cast<int>(std::bit_width(size_of_a)) - bin_bits, least_bin_shift)),
      bin_count_((size_of_a >> bin_shift_) + 1),
      first_of_b_(first_of_b),
      most_(most),
      check_cancelled_(check_cancelled) {}

void PairCollector::test_all(std::span<const IndexedSegment> a, std::span<const IndexedSegment> b) {
  Worker& worker = workers_.local();
  const bool is_one_list = a.data() == b.data();
  if (a.size() > b.size()) std::swap(a, b);
  for (std::size_t start = 0; start < b.size(); start += batch_size) {
    const std::size_t stop = std::min(start + batch_size, b.size());
    for (std::size_t i = 0; i < a.size(); ++i) {
      std::array<CandidatePair, batch_size> row;
      std::size_t size = 0;
      for (std::size_t j = is_one_list ? std::max(start, i + 1) : start; j < stop; ++j) {
        row[size++] = {0, static_cast<std::uint16_t>(j - start)};
      }
      test(worker, a.subspan(i), b.subspan(start), std::span(row).first(size));
    }
  }
}

bool PairCollector::test_overlapping_boxes(std::span<const IndexedSegment> a,
                                           std::span<const IndexedSegment> b,
                                           const Region& region) {
  Worker& worker = workers_.local();
  const auto candidates = worker.box_filter.overlapping_pairs(a, b, region);
  if (!candidates) return false;
  for (std::size_t start = 0; start < candidates->size(); start += batch_size) {
    const std::size_t size = std::min(batch_size, candidates->size() - start);
    test(worker, a, b, candidates->subspan(start, size));
  }
  return true;
}

void PairCollector::test(Worker& worker, std::span<const IndexedSegment> a,
                         std::span<const IndexedSegment> b,
                         std::span<const CandidatePair> candidates) {
  std::array<SegmentPair, batch_size> met;
  std::size_t size = 0;
  for (const CandidatePair candidate : candidates) {
    const IndexedSegment& p = a[candidate.a];
    const IndexedSegment& q = b[candidate.b];
    if (!belong_here(p, q)) continue;
    const bool share_an_unwanted_end =
        joins_ == Joins::left_out ? p.ends_at(q.first) || p.ends_at(q.second)
                                  : !joints_.is_empty() && joints_.are_neighbours(p.index, q.index);
    met[size] = {p.index, q.index};
    size += static_cast<std::size_t>(share_an_unwanted_end ? overlap(p, q) : meet(p, q));
  }
  keep(worker, std::span(met).first(size));
  count_work(worker, candidates.size());
}

void PairCollector::keep(Worker& worker, std::span<const SegmentPair> pairs) {
  const auto add = [&](std::uint64_t i, std::uint64_t j) {
    // Which is the less is a coin toss, so no branch depends on it.
    const std::uint64_t a = i < j ? i : j;
    worker.bins[a >> bin_shift_].push_back(a << 32 | (i + j - a - first_of_b_));
  };
  if (joints_.is_empty()) {
    count_pairs(pairs.size());
    for (const auto [i, j] : pairs) add(i, j);
    return;
  }
  std::size_t copies = 0;
  for (const auto [i, j] : pairs) copies += std::size_t{joints_.copies(i)} * joints_.copies(j);
  count_pairs(copies);
  for (const auto [i, j] : pairs) {
    for (std::uint32_t di = 0; di < joints_.copies(i); ++di) {
      for (std::uint32_t dj = 0; dj < joints_.copies(j); ++dj) add(i + di, j + dj);
    }
  }
}

void PairCollector::count_pairs(std::size_t pairs) {
  if (pairs > 0 && pairs_.fetch_add(pairs, std::memory_order_relaxed) + pairs > most_) {
    throw TooManyPairs(most_);
  }
}

void PairCollector::count_work(Worker& worker, std::size_t steps) const {
  worker.steps += steps;
  if (worker.steps < steps_between_checks) return;
  worker.steps = 0;
  check_cancelled_();
}

std::vector<SegmentPair> PairCollector::take_sorted() {
  std::vector<std::size_t> starts{0};
  for (std::size_t bin = 0; bin < bin_count_; ++bin) {
    starts.push_back(starts.back());
    for (const Worker& worker : workers_) starts.back() += worker.bins[bin].size();
  }

  std::vector<SegmentPair> pairs;
  pairs.reserve(starts.back());
  while (pairs.size() < starts.back()) {
    constexpr std::size_t pairs_between_checks = 1 << 17;
    check_cancelled_();
    pairs.resize(std::min(pairs.size() + pairs_between_checks, starts.back()));
  }
  tbb::parallel_for(std::size_t{0}, bin_count_, [&](std::size_t bin) {
    check_cancelled_();
    std::vector<std::uint64_t> keys;
    keys.reserve(starts[bin + 1] - starts[bin]);
    for (Worker& worker : workers_) {
      const std::vector<std::uint64_t> taken = std::move(worker.bins[bin]);
      keys.insert(keys.end(), taken.begin(), taken.end());
    }
    hwy::Sorter()(keys.data(), keys.size(), hwy::SortAscending());
    std::ranges::transform(keys, pairs.data() + starts[bin], [](std::uint64_t key) {
      return SegmentPair{static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key)};
    });
  });
  return pairs;
}

}  // namespace hitscan::planar
