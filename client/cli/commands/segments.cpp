#include <algorithm>
#include <utility>

#include "client/cli/commands/commands.h"
#include "client/cli/output/contact_reports.h"
#include "client/cli/output/terminal.h"
#include "client/formats/lines/crs.h"
#include "client/formats/text.h"

namespace hitscan::cli {
namespace {

/// Calls `visit` for each intersection in turn.
template <class Visit>
void for_each_row(const v1::StreamIntersectionsResponse& columns, const Visit& visit) {
  const int count = columns.a_size();
  const auto overlaps = std::ranges::count(columns.contacts(), v1::CONTACT_OVERLAP);
  if (columns.b_size() != count || columns.contacts_size() != count ||
      columns.points_size() != 2 * count || columns.t_a_size() != count ||
      columns.t_b_size() != count || columns.turns_size() != count ||
      columns.overlap_ends_size() != 4 * overlaps ||
      columns.gaps_size() != std::ranges::count(columns.contacts(), v1::CONTACT_NEAR)) {
    throw std::runtime_error("the server's answer has columns of unequal lengths");
  }
  auto overlap_end = columns.overlap_ends().begin();
  auto gap = columns.gaps().begin();
  for (int i = 0; i < count; ++i) {
    v1::Intersection row;
    row.set_a(columns.a(i));
    row.set_b(columns.b(i));
    row.set_contact(columns.contacts(i));
    row.set_x(columns.points(2 * i));
    row.set_y(columns.points(2 * i + 1));
    row.set_t_a(columns.t_a(i));
    row.set_t_b(columns.t_b(i));
    row.set_turn(columns.turns(i));
    if (row.contact() == v1::CONTACT_NEAR) row.set_gap(*gap++);
    if (row.contact() == v1::CONTACT_OVERLAP) {
      row.set_end_x(*overlap_end++);
      row.set_end_y(*overlap_end++);
      row.set_end_t_a(*overlap_end++);
      row.set_end_t_b(*overlap_end++);
    }
    visit(row);
  }
}

void require_sensible(const Segments& segments) {
  const v1::IntersectSegmentsRequest& request = segments.request;
  if (segments.files.empty() && request.a().coords().empty()) {
    throw UsageError("segments: name a file or two, or a --pair");
  }
  if (segments.files.size() == 1 && request.pairwise()) {
    throw UsageError("--pairwise: needs two files");
  }
  if (segments.files.size() == 1 && request.a().extent() != request.b().extent()) {
    throw UsageError("--extent: one file has one extent");
  }
  if (segments.flags.layers.size() > segments.files.size()) {
    throw UsageError("--layer: names more layers than files");
  }
  if (std::ranges::count(segments.files, "-") > 1) {
    throw UsageError("FILE: only one can be standard input");
  }
}

ContactSearch read_search(const Segments& segments, Progress& progress) {
  ContactSearch search;
  search.request = segments.request;
  if (segments.files.size() == 1) search.request.clear_b();
  for (std::size_t i = 0; i < segments.files.size(); ++i) {
    formats::LineWork lines = read_lines(segments.files[i], i, segments.flags, false, progress);
    search.is_geographic = search.is_geographic || is_geographic(lines);
    v1::SegmentSet& set = i == 0 ? *search.request.mutable_a() : *search.request.mutable_b();
    lines.segments.set_extent(set.extent());
    set = std::move(lines.segments);
    search.records[i] = std::move(lines.records);
    if (formats::crs_name(search.crs).empty()) search.crs = lines.crs;
    const std::string first = formats::crs_name(search.crs);
    const std::string own = formats::crs_name(lines.crs);
    if (own.empty() || own == first) continue;
    if (formats::is_wkt(own) && formats::is_wkt(first)) {
      print_notice("the files' reference systems have no code, and are taken to be the same");
    } else {
      throw std::runtime_error(fmt::format(
          "{} is in the coordinate system {}, and {} in {}; reproject one, as with ogr2ogr -t_srs",
          formats::input_name(segments.files[0]), formats::excerpt(first),
          formats::input_name(segments.files[i]), formats::excerpt(own)));
    }
  }
  if (segments.check && !search.request.loose_ends()) {
    for (const v1::Contact fault :
         {v1::CONTACT_CROSS, v1::CONTACT_TOUCH, v1::CONTACT_OVERLAP, v1::CONTACT_NEAR}) {
      search.request.add_contacts(fault);
    }
    search.request.set_interior_joins(!search.request.pairwise());
  }
  return search;
}

}  // namespace

void run(const Segments& segments, const Settings& settings) {
  require_sensible(segments);
  const ResultPlan plan = plan_result(segments.flags, settings.json, segments.files);
  Output out(segments.flags.output_file, plan.format);
  Output protobuf_out;
  Progress progress;
  ContactSearch search = read_search(segments, progress);

  std::vector<std::unique_ptr<ContactReport>> reports;
  if (plan.format) reports.push_back(make_report(*plan.format, search, out));
  if (settings.json) reports.push_back(make_protobuf_report(protobuf_out));

  std::uint64_t found = 0;
  const auto add = [&](const v1::StreamIntersectionsResponse& columns) {
    progress.erase();
    for (const v1::ContactCount& left_out : columns.left_out()) {
      search.counts[left_out.contact()] += left_out.count();
    }
    v1::IntersectSegmentsResponse rows;
    *rows.mutable_left_out() = columns.left_out();
    for_each_row(columns, [&](const v1::Intersection& row) {
      ++search.counts[row.contact()];
      search.interior_count += search.is_interior(row) ? 1 : 0;
      if (!reports.empty()) *rows.add_intersections() = row;
    });
    for (const auto& report : reports) report->add(rows);
    found += columns.contacts_size();
    const std::string activity = "Found " + grouped(found);
    plan.prints_summary ? progress.show(activity) : progress.show_beside_output(activity);
  };
  Client(settings.connection)
      .stream_intersections(search.request, add, progress.while_sending("Intersecting"));
  progress.erase();
  for (const auto& report : reports) report->finish();
  out.finish();
  protobuf_out.finish();
  if (plan.prints_summary) fmt::print("{}", search.summary());
  if (segments.check && found > 0) {
    if (search.request.loose_ends()) {
      throw CheckFailure("check failed: " + counted(found, "loose end"));
    }
    throw CheckFailure(fmt::format("check failed: {} other than JOIN at the ends of lines",
                                   counted(found, "contact")));
  }
}

}  // namespace hitscan::cli
