#include <algorithm>
#include <span>
#include <vector>

#include "core/planar/broad_phase/near_pairs.h"
#include "core/planar/loose_ends.h"
#include "core/planar/noding/split.h"
#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/intersections.h"
#include "handlers/messages/segment_reader.h"
#include "handlers/work_ahead.h"

namespace hitscan::api {
namespace {

/// Joins the parts of a streamed request.
template <class Reader, class Request>
Reader read_parts(Call& call) {
  Request request;
  call.read_first(request);
  call.claim(request.ByteSizeLong());
  Reader reader(request.part());
  while (call.read_next(request)) {
    call.claim(reader.bytes() + request.ByteSizeLong());  // An array that grows is copied.
    reader.add(request.part());
  }
  return reader;
}

/// Claims room for the index. The pairs cannot be foreseen.
template <class Reader>
auto finish(Call& call, const Reader& reader) {
  call.claim(2 * reader.bytes());
  return reader.finish();
}

Failure too_many(std::size_t most, std::string_view way_around) {
  return {
      Failure::Code::resource_exhausted,
      fmt::format("the answer has more than the limit of {} intersections; {}", most, way_around)};
}

/// Before the question's filter.
std::vector<SegmentPair> pairs_of(const SegmentQuestion& question, std::size_t most,
                                  std::string_view way_around, Call& call) {
  if (question.pairwise) {
    if (question.a.size() > most) throw too_many(most, way_around);
    std::vector<SegmentPair> pairs(question.a.size());
    for (std::uint32_t i = 0; i < pairs.size(); ++i) pairs[i] = {i, i};
    return pairs;
  }
  const SegmentSet* b = question.b ? &*question.b : nullptr;
  try {
    return call.with_growing_memory([&] {
      return question.loose_ends
                 ? planar::loose_ends(question.tolerance, question.a, b, call.cancellation())
                 : near_pairs(question.tolerance, question.a, b, most, call.cancellation());
    });
  } catch (const TooManyPairs&) {
    throw too_many(most, way_around);
  }
}

/// The pairs that pass the question's filter. The rest are counted in `left_out`.
std::vector<SegmentPair> wanted_pairs(const SegmentQuestion& question, ContactCounts& left_out,
                                      Call& call) {
  std::vector<SegmentPair> pairs =
      pairs_of(question, limits::intersections_in_stream, "ask about one region at a time", call);
  write(question.filter.apply(pairs, question.a, question.second_set(), question.tolerance,
                              call.cancellation()),
        left_out);
  return pairs;
}

Pieces pieces_for(const SplitQuestion& question, std::size_t most, std::string_view way_around,
                  Call& call) {
  try {
    return call.with_growing_memory(
        [&] { return split(question.lines, question.options, most, call.cancellation()); });
  } catch (const TooManyPairs&) {
    throw Failure(
        Failure::Code::resource_exhausted,
        fmt::format("the lines need cutting at more than the limit of {} intersections; {}", most,
                    way_around));
  }
}

/// Writes `count` entries of each array, from `first` on, or those that there are.
void write(const Pieces& pieces, std::size_t first, std::size_t count,
           v1::SplitSegmentsResponse& message) {
  const auto copy = [&](const auto& all, auto* column) {
    const std::size_t start = std::min(first, all.size());
    const auto part = std::span(all).subspan(start, std::min(count, all.size() - start));
    column->Assign(part.begin(), part.end());
  };
  copy(pieces.polylines.coords, message.mutable_pieces()->mutable_coords());
  copy(pieces.polylines.sizes, message.mutable_pieces()->mutable_polyline_sizes());
  copy(pieces.source_counts, message.mutable_source_counts());
  copy(pieces.sources, message.mutable_sources());
  copy(pieces.nodes, message.mutable_nodes());
  copy(pieces.collapsed, message.mutable_collapsed());
  copy(pieces.polylines.heights, message.mutable_heights());
  copy(pieces.height_conflicts, message.mutable_height_conflicts());
}

std::size_t longest_array(const Pieces& pieces) {
  return std::max({pieces.polylines.coords.size(), pieces.sources.size(), pieces.collapsed.size()});
}

}  // namespace

void intersect_segments(Call& call, const v1::IntersectSegmentsRequest& request,
                        v1::IntersectSegmentsResponse& response) {
  call.claim(request.ByteSizeLong());
  const IntersectReader reader(request);
  const SegmentQuestion question = finish(call, reader);
  constexpr std::size_t most = limits::intersections_in_message;
  constexpr std::string_view way_around = "use StreamIntersections";
  const std::vector<SegmentPair> pairs =
      question.filter.kinds.all() ? pairs_of(question, most, way_around, call)
                                  : wanted_pairs(question, *response.mutable_left_out(), call);
  if (pairs.size() > most) throw too_many(most, way_around);
  call.claim(pairs.size() * sizeof(v1::Intersection));
  write_rows(question, pairs, call.cancellation(), response);
}

void stream_intersections(Call& call) {
  constexpr std::size_t entries_in_part = 8192;
  constexpr std::size_t most_entry_bytes = 74;
  static_assert(entries_in_part * most_entry_bytes < limits::part_bytes);

  const auto reader = read_parts<IntersectReader, v1::StreamIntersectionsRequest>(call);
  const SegmentQuestion question = finish(call, reader);
  v1::StreamIntersectionsResponse counts;
  const std::vector<SegmentPair> pairs = wanted_pairs(question, *counts.mutable_left_out(), call);
  if (!counts.left_out().empty()) call.write(counts);

  const auto make = [&](std::size_t index, IntersectionsPart& part) {
    const auto rest = std::span(pairs).subspan(index * entries_in_part);
    part.fill(question, rest.first(std::min(entries_in_part, rest.size())), call.cancellation());
  };
  work_ahead<IntersectionsPart>((pairs.size() + entries_in_part - 1) / entries_in_part, make,
                                [&](const IntersectionsPart& part) { call.write(part.message); });
}

void split_segments(Call& call, const v1::SplitSegmentsRequest& request,
                    v1::SplitSegmentsResponse& response) {
  call.claim(request.ByteSizeLong());
  const SplitReader reader(request);
  const Pieces pieces =
      pieces_for(finish(call, reader), limits::intersections_in_message, "use StreamPieces", call);
  call.claim(2 * sizeof(double) * longest_array(pieces));
  write(pieces, 0, longest_array(pieces), response);
  Call::check_answer_size(response.ByteSizeLong(), "use StreamPieces");
}

void stream_pieces(Call& call) {
  constexpr std::size_t entries_in_part = 32'768;
  constexpr std::size_t most_entry_bytes = 41;
  static_assert(entries_in_part * most_entry_bytes < limits::part_bytes);

  const auto reader = read_parts<SplitReader, v1::StreamPiecesRequest>(call);
  const Pieces pieces = pieces_for(finish(call, reader), limits::intersections_in_stream,
                                   "split one region at a time", call);
  v1::StreamPiecesResponse response;
  for (std::size_t first = 0; first < longest_array(pieces); first += entries_in_part) {
    write(pieces, first, entries_in_part, *response.mutable_part());
    call.write(response);
  }
}

}  // namespace hitscan::api
