#include "core/planar/contact_filter.h"

#include "core/planar/inner_vertices.h"

namespace hitscan {

ContactFilter::Counts ContactFilter::apply(std::vector<SegmentPair>& pairs, const SegmentSet& a,
                                           const SegmentSet& b, double tolerance,
                                           const CancellationCheck& check_cancelled) const {
  Counts left_out{};
  if (kinds.all()) return left_out;
  const planar::InnerVertices inner_of_a(a);
  const planar::InnerVertices inner_of_b(b);
  // The kind of each pair that is left out, and 0 for the rest.
  std::vector<std::uint8_t> omissions(pairs.size());
  for_each_intersection(
      a, b, pairs, tolerance, check_cancelled, [&](std::size_t i, const Intersection& found) {
        const auto kind = static_cast<std::uint8_t>(found.contact);
        const bool is_kept =
            kinds[kind] ||
            (interior_joins && found.contact == Contact::join &&
             (inner_of_a.has(pairs[i].a, found.t_a) || inner_of_b.has(pairs[i].b, found.t_b)));
        omissions[i] = is_kept ? 0 : kind;
      });

  std::size_t kept_count = 0;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    if (omissions[i] == 0) {
      pairs[kept_count++] = pairs[i];
    } else {
      ++left_out[omissions[i]];
    }
  }
  pairs.resize(kept_count);
  return left_out;
}

}  // namespace hitscan
