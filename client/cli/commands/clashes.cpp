#include <algorithm>

#include "client/cli/commands/commands.h"
#include "client/cli/commands/pages.h"
#include "client/cli/output/terminal.h"

namespace hitscan::cli {
namespace {

using ClashList = google::protobuf::RepeatedPtrField<v1::Clash>;

std::string name_of(v1::ClashKind kind) {
  return std::string(v1::ClashKind_Name(kind)).substr(std::string_view("CLASH_KIND_").size());
}

std::string summary_of(const ClashList& clashes, const v1::FindClashesRequest& request) {
  const auto count = [&](v1::ClashKind kind) {
    return grouped(std::ranges::count(clashes, kind, &v1::Clash::kind)) + ' ' + name_of(kind);
  };
  return fmt::format("{}: {}, {}, {}, {}{}\n", counted(clashes.size(), "pair"),
                     count(v1::CLASH_KIND_CLASH), count(v1::CLASH_KIND_TOUCH),
                     count(v1::CLASH_KIND_INSIDE), count(v1::CLASH_KIND_CONTAINS),
                     request.clearance() > 0 ? ", " + count(v1::CLASH_KIND_NEAR) : "");
}

bool has_depths(v1::ClashDetail detail) {
  return detail == v1::CLASH_DETAIL_UNSPECIFIED || detail == v1::CLASH_DETAIL_DEPTHS;
}

void write_table(const ClashList& clashes, v1::ClashDetail detail, Output& out) {
  if (clashes.empty()) return;
  const auto rounded = [](double x) { return fmt::format("{:.10g}", x + 0.0); };
  Table rows = {{"A", "B", "KIND", "DISTANCE", "POINT", "DEPTH"}};
  for (const v1::Clash& clash : clashes) {
    const v1::Vec3& point = clash.point_a();
    rows.push_back(
        {clash.a(), clash.b(), name_of(clash.kind()), rounded(clash.distance()),
         fmt::format("{}, {}, {}", rounded(point.x()), rounded(point.y()), rounded(point.z())),
         fmt::format("{:.3g}", clash.depth())});
  }
  for (auto& row : rows)
    row.resize(has_depths(detail) ? 6 : detail == v1::CLASH_DETAIL_POINTS ? 5 : 3);
  out.write(format_table(rows) + '\n');
}

void write_csv(const ClashList& clashes, v1::ClashDetail detail, Output& out) {
  const auto cells = [](std::initializer_list<double> values, bool are_known) {
    std::string text;
    for (const double value : values) text += ',' + (are_known ? number(value) : "");
    return text;
  };
  out.write("a,b,kind,distance,a_x,a_y,a_z,b_x,b_y,b_z,depth,max_depth\n");
  for (const v1::Clash& clash : clashes) {
    const v1::Vec3& a = clash.point_a();
    const v1::Vec3& b = clash.point_b();
    out.write(fmt::format(
        "{},{},{}{}{}\n", csv_cell(clash.a()), csv_cell(clash.b()), name_of(clash.kind()),
        cells({clash.distance(), a.x(), a.y(), a.z(), b.x(), b.y(), b.z()}, clash.has_point_a()),
        cells({clash.depth(), clash.max_depth()}, has_depths(detail))));
  }
}

}  // namespace

void run(const Clashes& clashes, const Settings& settings) {
  constexpr std::array offered{ResultFormat::table, ResultFormat::csv};
  const ResultPlan plan = plan_result(clashes.result, settings.json, {}, offered);
  if (plan.format && std::ranges::count(offered, *plan.format) == 0) {
    throw UsageError("clashes: a report is a table (.txt) or CSV; --json gives JSON");
  }
  Output out(clashes.result.output_file, plan.format);
  v1::FindClashesRequest request = clashes.request;
  settings.aim(request);
  if (!plan.format && !settings.json) request.set_detail(v1::CLASH_DETAIL_KINDS);

  // A misspelt name would pass any check.
  const Client client(settings.connection);
  for (const v1::ObjectSet& set : {request.a(), request.b(), request.filter().only()}) {
    require_objects(client, settings.scene, set.ids());
    if (set.groups().empty()) continue;
    const auto sizes = group_sizes(client, settings.scene);
    for (const std::string& name : set.groups()) require_group(sizes, settings.scene, name);
  }
  Progress progress;
  progress.show("Searching");
  v1::FindClashesResponse found;
  client.find_clashes(request, [&](const v1::FindClashesResponse& part) {
    found.MergeFrom(part);
    progress.show("Found " + grouped(found.clashes_size()));
  });
  progress.erase();

  const std::string summary = summary_of(found.clashes(), request);
  ClashList& listed = *found.mutable_clashes();
  if (clashes.check && request.clearance() == 0) {
    listed.erase(std::ranges::remove(listed, v1::CLASH_KIND_TOUCH, &v1::Clash::kind).begin(),
                 listed.end());
  }
  if (plan.format == ResultFormat::csv) write_csv(listed, request.detail(), out);
  if (plan.format == ResultFormat::table) {
    write_table(listed, request.detail(), out);
    out.write(summary);
  }
  out.finish();
  if (settings.json) print_json(found);
  if (plan.prints_summary) fmt::print("{}", summary);
  if (clashes.check && !listed.empty()) {
    throw CheckFailure("check failed: " + counted(listed.size(), "pair"));
  }
}

}  // namespace hitscan::cli
