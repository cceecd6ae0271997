#pragma once

#include <array>
#include <span>
#include <vector>

#include "handlers/messages/segment_reader.h"

namespace hitscan::api {

using ContactCounts = google::protobuf::RepeatedPtrField<v1::ContactCount>;

void write(const ContactFilter::Counts& counts, ContactCounts& messages);

/// Adds how each pair meets.
void write_rows(const SegmentQuestion& question, std::span<const SegmentPair> pairs,
                const CancellationCheck& check_cancelled, v1::IntersectSegmentsResponse& response);

/// One message of a streamed answer. Filled again, it reuses its memory.
class IntersectionsPart {
 public:
  /// With the question's columns, for these pairs.
  void fill(const SegmentQuestion& question, std::span<const SegmentPair> pairs,
            const CancellationCheck& check_cancelled);

  v1::StreamIntersectionsResponse message;

 private:
  /// For each pair, its contact, and the other end of its overlap or its gap.
  std::vector<Contact> contacts_;
  std::vector<std::array<double, 4>> ends_;
};

}  // namespace hitscan::api
