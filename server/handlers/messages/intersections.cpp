#include "handlers/messages/intersections.h"

#include "core/planar/loose_ends.h"

namespace hitscan::api {
namespace {

void write(SegmentPair pair, const Intersection& result, v1::Intersection& message) {
  message.set_a(pair.a);
  message.set_b(pair.b);
  message.set_contact(static_cast<v1::Contact>(result.contact));
  message.set_x(result.point.x);
  message.set_y(result.point.y);
  message.set_t_a(result.t_a);
  message.set_t_b(result.t_b);
  message.set_end_x(result.end.x);
  message.set_end_y(result.end.y);
  message.set_end_t_a(result.end_t_a);
  message.set_end_t_b(result.end_t_b);
  message.set_turn(static_cast<int>(result.turn));
  message.set_gap(result.gap);
}

/// Calls `visit(i, segments, intersection)` for each pair, in parallel.
template <class Visit>
void for_each_row(const SegmentQuestion& question, std::span<const SegmentPair> pairs,
                  const CancellationCheck& check_cancelled, const Visit& visit) {
  if (question.loose_ends) {
    return tbb::parallel_for(std::size_t{0}, pairs.size(), [&](std::size_t i) {
      check_cancelled();
      visit(i, SegmentPair{pairs[i].a / 2, pairs[i].b},
            planar::gap_of(pairs[i], question.a, question.second_set()));
    });
  }
  for_each_intersection(
      question.a, question.second_set(), pairs, question.tolerance, check_cancelled,
      [&](std::size_t i, const Intersection& found) { visit(i, pairs[i], found); });
}

}  // namespace

void write(const ContactFilter::Counts& counts, ContactCounts& messages) {
  for (std::size_t kind = 0; kind < counts.size(); ++kind) {
    if (counts[kind] == 0) continue;
    v1::ContactCount& message = *messages.Add();
    message.set_contact(static_cast<v1::Contact>(kind));
    message.set_count(counts[kind]);
  }
}

void write_rows(const SegmentQuestion& question, std::span<const SegmentPair> pairs,
                const CancellationCheck& check_cancelled, v1::IntersectSegmentsResponse& response) {
  for (std::size_t i = 0; i < pairs.size(); ++i) response.add_intersections();
  for_each_row(question, pairs, check_cancelled,
               [&](std::size_t i, SegmentPair pair, const Intersection& found) {
                 write(pair, found, *response.mutable_intersections(static_cast<int>(i)));
               });
}

void IntersectionsPart::fill(const SegmentQuestion& question, std::span<const SegmentPair> pairs,
                             const CancellationCheck& check_cancelled) {
  const IntersectionColumns& wanted = question.columns;
  const auto count_if = [&](v1::IntersectionColumn column) {
    return wanted[column] ? pairs.size() : 0;
  };
  const std::span a = make_room(message.mutable_a(), pairs.size());
  const std::span b = make_room(message.mutable_b(), pairs.size());
  const std::span contacts =
      make_room(message.mutable_contacts(), count_if(v1::INTERSECTION_COLUMN_CONTACTS));
  const std::span points =
      make_room(message.mutable_points(), 2 * count_if(v1::INTERSECTION_COLUMN_POINTS));
  const std::span t_a =
      make_room(message.mutable_t_a(), count_if(v1::INTERSECTION_COLUMN_PARAMETERS));
  const std::span t_b = make_room(message.mutable_t_b(), t_a.size());
  const std::span turns =
      make_room(message.mutable_turns(), count_if(v1::INTERSECTION_COLUMN_TURNS));
  contacts_.resize(pairs.size());
  ends_.resize(pairs.size());

  const auto put = [&](std::size_t i, SegmentPair pair, const Intersection& found) {
    a[i] = pair.a;
    b[i] = pair.b;
    contacts_[i] = found.contact;
    if (!contacts.empty()) contacts[i] = static_cast<int>(found.contact);
    if (!points.empty()) {
      points[2 * i] = found.point.x;
      points[2 * i + 1] = found.point.y;
    }
    if (!t_a.empty()) {
      t_a[i] = found.t_a;
      t_b[i] = found.t_b;
    }
    if (!turns.empty()) turns[i] = static_cast<int>(found.turn);
    if (found.contact == Contact::near) ends_[i][0] = found.gap;
    if (found.contact != Contact::overlap) return;
    ends_[i] = {found.end.x, found.end.y, found.end_t_a, found.end_t_b};
  };
  for_each_row(question, pairs, check_cancelled, put);

  message.clear_overlap_ends();
  message.clear_gaps();
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (contacts_[i] == Contact::near && wanted[v1::INTERSECTION_COLUMN_GAPS]) {
      message.add_gaps(ends_[i][0]);
    }
    if (contacts_[i] == Contact::overlap && wanted[v1::INTERSECTION_COLUMN_OVERLAP_ENDS]) {
      message.mutable_overlap_ends()->Add(ends_[i].begin(), ends_[i].end());
    }
  }
}

}  // namespace hitscan::api
