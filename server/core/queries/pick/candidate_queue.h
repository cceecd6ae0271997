#pragma once

#include <array>
#include <cstdint>
#include <queue>
#include <string>
#include <tuple>

#include "core/queries/pick/cursor_metric.h"
#include "core/queries/point_candidate.h"

namespace hitscan {

/// A point near the cursor, which is a hit if it is visible.
struct CursorCandidate {
  enum class State : std::uint8_t {
    untested,
    visible,
    /// It is hidden, and its edge is to be sampled toward `ends[0]`.
    stepping,
  };

  PointCandidate point;
  State state = State::untested;
  /// Of its edge, if it is on one.
  std::array<Vertex, 2> ends{};

  /// For a point of a mesh, the queue sets this.
  bool is_back = false;
  /// The queue sets this.
  CursorRank rank{};
};

/// Candidates by rank. Ties go to front faces, then by object id and face.
class CandidateQueue {
 public:
  /// Both outlive this.
  CandidateQueue(const CursorMetric& metric, const QueryFrame& frame)
      : metric_(metric), frame_(frame) {}

  /// Drops a candidate that is outside the radius.
  void push(CursorCandidate candidate) {
    const auto& [instance, primitive, feature, vertex, cap] = candidate.point;
    candidate.rank = metric_.rank_of(vertex.at);
    if (!((candidate.rank.quanta - 1) * metric_.quantum <= metric_.radius)) return;
    if (primitive && cap == nullptr) {
      candidate.is_back =
          !InstanceFrame(frame_, *instance).is_front(vertex.at, normal_of(primitive->triangle));
    }
    heap_.push(candidate);
  }

  /// Puts back one that was popped, with the rank that it had.
  void restore(const CursorCandidate& candidate) { heap_.push(candidate); }

  [[nodiscard]] bool empty() const { return heap_.empty(); }
  [[nodiscard]] double least_quanta() const { return empty() ? infinity : heap_.top().rank.quanta; }

  CursorCandidate pop() {
    const CursorCandidate best = heap_.top();
    heap_.pop();
    return best;
  }

 private:
  struct IsWorse {
    bool operator()(const CursorCandidate& a, const CursorCandidate& b) const {
      if (a.rank != b.rank) return a.rank > b.rank;
      const auto tie_break = [](const CursorCandidate& one) {
        return std::tuple<bool, const std::string&, std::uint32_t>(
            one.is_back, one.point.instance->id(), one.point.number());
      };
      return tie_break(a) > tie_break(b);
    }
  };

  const CursorMetric& metric_;
  const QueryFrame& frame_;
  std::priority_queue<CursorCandidate, std::vector<CursorCandidate>, IsWorse> heap_;
};

}  // namespace hitscan
