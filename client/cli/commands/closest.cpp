#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "client/cli/commands/commands.h"
#include "client/cli/output/progress.h"
#include "client/cli/output/terminal.h"
#include "client/formats/points.h"

namespace hitscan::cli {
namespace {

using Coordinates = google::protobuf::RepeatedField<double>;

/// Even if each answer names another object, with the longest id, they fit in one message.
constexpr int points_in_call = 50'000;

/// The answers to several calls, as that of one.
class JoinedAnswer {
 public:
  void add(v1::FindClosestPointsResponse next) {
    if (!whole_.hits().objects().empty() && next.revision() != whole_.revision()) {
      throw std::runtime_error("the scene changed between two batches of points; try again");
    }
    v1::HitColumns& hits = *next.mutable_hits();
    std::vector<int> renumbered;
    for (const std::string& id : hits.object_ids()) {
      const auto [entry, is_new] = numbers_.try_emplace(id, whole_.hits().object_ids_size());
      if (is_new) whole_.mutable_hits()->add_object_ids(id);
      renumbered.push_back(entry->second);
    }
    for (int& object : *hits.mutable_objects()) {
      if (object >= 0) object = renumbered.at(object);
    }
    hits.clear_object_ids();
    whole_.MergeFrom(next);
  }

  [[nodiscard]] const v1::FindClosestPointsResponse& whole() const { return whole_; }

 private:
  v1::FindClosestPointsResponse whole_;
  std::unordered_map<std::string, int> numbers_;
};

void print_answers(const v1::FindClosestPointsResponse& response, bool with_normals) {
  const v1::HitColumns& hits = response.hits();
  Table rows = {{"POINT", "OBJECT", "FACE", "DISTANCE", "POSITION", with_normals ? "NORMAL" : ""}};
  for (int i = 0; i < hits.objects_size(); ++i) {
    if (hits.objects(i) < 0) {
      rows.push_back({std::to_string(i), hits.distances(i) < 0 ? "none (inside)" : "none"});
      continue;
    }
    const int face = hits.faces().at(i);
    const std::string normal = with_normals ? triple_at(hits.normals(), i) : "";
    rows.push_back({std::to_string(i), hits.object_ids().at(hits.objects(i)),
                    face < 0 ? "-" : std::to_string(face), number(hits.distances().at(i)),
                    triple_at(response.positions(), i), normal == "0, 0, 0" ? "-" : normal});
  }
  fmt::print("{}", format_table(rows));
}

Coordinates points_of(const Closest& closest, Progress& progress) {
  if (!closest.file) return closest.points;
  progress.show("Reading " + *closest.file);
  formats::Points points = formats::read_points(*closest.file);
  progress.erase();
  print_omissions(*closest.file, points.left_out);
  for (const std::string& notice : points.notices) print_notice(*closest.file + ": " + notice);
  return std::move(points.coords);
}

}  // namespace

void run(const Closest& closest, const Settings& settings) {
  if (!closest.file && closest.points.empty()) {
    throw UsageError("closest: name a point, as X,Y,Z, or a file of --points");
  }
  Progress progress;
  const Coordinates points = points_of(closest, progress);

  const Client client(settings.connection);
  v1::FindClosestPointsRequest request;
  settings.aim(request);
  *request.mutable_filter() = closest.filter;
  request.set_want_normals(closest.normals);
  request.set_signed_distances(closest.signed_distances);
  JoinedAnswer answer;
  for (int done = 0; done < points.size();) {
    progress.show(fmt::format("Searching {:.0f}%", 100.0 * done / points.size()));
    const int count = std::min(3 * points_in_call, points.size() - done);
    request.mutable_points()->Assign(points.begin() + done, points.begin() + done + count);
    answer.add(client.find_closest_points(request));
    done += count;
  }
  progress.erase();

  if (settings.json) return print_json(answer.whole());
  print_answers(answer.whole(), closest.normals);
}

}  // namespace hitscan::cli
