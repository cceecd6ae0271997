#include "client/cli/commands/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <glm/gtc/type_ptr.hpp>
#include <glm/matrix.hpp>
#include <iterator>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "client/cli/commands/pages.h"
#include "client/cli/output/terminal.h"
#include "compat/protobuf.h"

namespace hitscan::cli {
namespace {

using glm::dvec3;
using Lines = std::vector<std::string>;
using Request = v1::PickRayRequest;

/// How far around the cursor a near miss is looked for, in viewport units.
constexpr double least_search_radius = 32;

/// How many objects a cause names.
constexpr std::size_t most_named = 3;

dvec3 to_glm(const v1::Vec3& v) { return {v.x(), v.y(), v.z()}; }

/// The identity, unless there are 16 entries.
glm::dmat4 to_matrix(const google::protobuf::RepeatedField<double>& entries) {
  return entries.size() == 16 ? glm::make_mat4(entries.data()) : glm::dmat4(1);
}

std::string rounded(double value) { return fmt::format("{:.10g}", value + 0.0); }

std::string ray_text(const v1::Ray& ray) {
  const dvec3 origin = to_glm(ray.origin());
  const dvec3 direction = to_glm(ray.direction());
  return fmt::format("from {}, {}, {} along {}, {}, {}", rounded(origin.x), rounded(origin.y),
                     rounded(origin.z), rounded(direction.x), rounded(direction.y),
                     rounded(direction.z));
}

std::string section(std::string_view title, const Lines& lines) {
  std::string text = fmt::format("{}\n", title);
  for (const std::string& line : lines) text += fmt::format("  {}\n", printable(line));
  return text;
}

std::string steps_text(const Request& request, const v1::PickSteps& steps, const v1::Ray& ray) {
  const v1::Viewport& viewport = request.camera().viewport();
  const v1::ClipSpace space = request.camera().clip_space();
  const Table rows = {
      {"pixel", fmt::format("{}, {} in {} x {} at {}, {}, with y {}", rounded(request.x()),
                            rounded(request.y()), viewport.width(), viewport.height(), viewport.x(),
                            viewport.y(), viewport.origin_bottom_left() ? "up" : "down")},
      {"NDC", fmt::format("{}, {} in {}, with y {} and depth {} to 1{}", rounded(steps.ndc().x()),
                          rounded(steps.ndc().y()), ClipSpace_Name(space),
                          space == v1::CLIP_SPACE_VULKAN ? "down" : "up",
                          space == v1::CLIP_SPACE_OPENGL ? -1 : 0,
                          steps.reversed_z() ? ", reversed" : "")},
      {"view ray",
       ray_text(steps.view_ray()) + (steps.perspective() ? " (perspective)" : " (orthographic)")},
      {"world ray", ray_text(ray)},
      {"planes", fmt::format("near at {} and far at {} along the ray",
                             rounded(steps.near_distance()), rounded(steps.far_distance()))}};
  return "Steps\n" + format_table(rows, "  ");
}

/// One thing about a request that could have been otherwise.
struct Variation {
  std::string phrase;
  std::function<void(Request&)> change;
};

/// Nothing if the server refuses the changed request.
std::optional<v1::PickRayResponse> try_pick(const Client& client, Request request,
                                            const std::function<void(Request&)>& change) {
  request.set_max_hits(1);
  request.clear_want_steps();
  change(request);
  try {
    return client.pick_ray(request);
  } catch (const RpcError& error) {
    if (error.code() != grpc::INVALID_ARGUMENT) throw;
    return std::nullopt;
  }
}

void transpose(google::protobuf::RepeatedField<double>& entries) {
  if (entries.size() != 16) return;
  std::copy_n(glm::value_ptr(glm::transpose(to_matrix(entries))), 16, entries.begin());
}

std::vector<Variation> matrix_orders(const v1::Camera& camera) {
  const auto view = [](Request& r) { transpose(*r.mutable_camera()->mutable_view()); };
  const auto lens = [](Request& r) { transpose(*r.mutable_camera()->mutable_projection()); };
  const auto matters = [](const auto& m) { return to_matrix(m) != glm::transpose(to_matrix(m)); };
  std::vector<Variation> orders;
  if (matters(camera.view()) && matters(camera.projection())) {
    orders.push_back({"both matrices transposed", [=](Request& r) {
                        view(r);
                        lens(r);
                      }});
  }
  if (matters(camera.view())) orders.push_back({"the view transposed", view});
  if (matters(camera.projection())) orders.push_back({"the projection transposed", lens});
  orders.push_back({"the view and the projection swapped", [](Request& r) {
                      v1::Camera& swapped = *r.mutable_camera();
                      swapped.mutable_view()->Swap(swapped.mutable_projection());
                    }});
  return orders;
}

std::vector<Variation> conventions(const v1::Camera& camera, CameraSource source) {
  const bool y_is_up = camera.viewport().origin_bottom_left();
  std::vector<Variation> all = {
      {y_is_up ? "y measured from the top" : "y measured from the bottom", [=](Request& r) {
         r.mutable_camera()->mutable_viewport()->set_origin_bottom_left(!y_is_up);
       }}};
  if (source == CameraSource::made_here) return all;
  for (const auto space : {v1::CLIP_SPACE_DIRECT3D, v1::CLIP_SPACE_OPENGL, v1::CLIP_SPACE_VULKAN}) {
    if (space == camera.clip_space()) continue;
    all.push_back(
        {ClipSpace_Name(space), [=](Request& r) { r.mutable_camera()->set_clip_space(space); }});
  }
  std::ranges::move(matrix_orders(camera), std::back_inserter(all));
  all.push_back({"the view inverted, as if it were the camera's own transform", [](Request& r) {
                   auto& view = *r.mutable_camera()->mutable_view();
                   std::copy_n(glm::value_ptr(glm::inverse(to_matrix(view))), view.size(),
                               view.begin());
                 }});
  return all;
}

/// Each part of a filter, by its flag.
std::vector<Variation> without_each_filter(const v1::Filter& filter) {
  std::vector<Variation> all;
  const auto add = [&](bool is_set, const char* flags, void (v1::Filter::*clear)()) {
    if (is_set) all.push_back({flags, [=](Request& r) { (r.mutable_filter()->*clear)(); }});
  };
  add(filter.has_layers(), "--layers", &v1::Filter::clear_layers);
  add(filter.has_only(), "--only or --only-group", &v1::Filter::clear_only);
  add(filter.has_skip(), "--skip or --skip-group", &v1::Filter::clear_skip);
  add(filter.cull_back_faces(), "--cull-back-faces", &v1::Filter::clear_cull_back_faces);
  add(!filter.clip_planes().empty(), "--clip-plane", &v1::Filter::clear_clip_planes);
  add(filter.min_distance() != 0, "--min-distance", &v1::Filter::clear_min_distance);
  add(filter.has_max_distance(), "--max-distance", &v1::Filter::clear_max_distance);
  return all;
}

/// Cheap and generous: the server has the last word.
bool may_be_singular(const v1::Object& object) {
  glm::dmat3 axes(to_matrix(object.transform()));
  for (int i = 0; i < 3; ++i) {
    const double size = std::hypot(axes[i].x, axes[i].y, axes[i].z);
    if (size < 1e-15 || size > 1e15) return true;
    axes[i] /= size;
  }
  return std::abs(glm::determinant(axes)) < 1e-12;
}

std::string some_of(const Lines& ids) {
  const auto named = static_cast<std::ptrdiff_t>(std::min(ids.size(), most_named));
  return fmt::format("{}{}", fmt::join(ids.begin(), ids.begin() + named, ", "),
                     ids.size() > most_named ? ", and more" : "");
}

/// Looks for the causes of one miss: first those that are shown to lose a hit, then those that may.
class MissDiagnosis {
 public:
  MissDiagnosis(const Client& client, const Request& request, const v1::PickSteps& steps,
                const v1::Ray& ray)
      : client_(client), request_(request), steps_(steps), ray_(ray) {}

  Lines causes(CameraSource source) && {
    const v1::SceneInfo scene = client_.get_scene(for_same_scene<v1::GetSceneRequest>()).scene();
    if (scene.object_count() == 0) return {"The scene has no objects."};

    check_filters();
    check_planes();
    if (scene.has_bounds()) check_behind(scene.bounds());
    for (const auto& [phrase, change] : conventions(request_.camera(), source)) {
      if (const auto hit = hit_with(change)) add("With {}, it hits {}.", phrase, hit->object_id());
    }
    check_surroundings(scene);
    check_objects();
    if (std::max(std::abs(steps_.ndc().x()), std::abs(steps_.ndc().y())) > 1) {
      add("The cursor is outside the viewport; is --size in the cursor's units?");
    }
    if (causes_.empty()) add("Nothing lies along the ray, and no variation of the request hits.");
    return std::move(causes_);
  }

 private:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    causes_.push_back(fmt::format(format, std::forward<Arguments>(arguments)...));
  }

  /// Another kind of request, about the pick's scene at the pick's revision.
  template <class Other>
  [[nodiscard]] Other for_same_scene() const {
    Other request;
    request.set_scene(request_.scene());
    if (request_.has_at_revision()) request.set_at_revision(request_.at_revision());
    return request;
  }

  std::optional<v1::Hit> hit_with(const std::function<void(Request&)>& change) const {
    const auto response = try_pick(client_, request_, change);
    if (!response || response->hits().empty()) return std::nullopt;
    return response->hits(0);
  }

  /// Along the pick's ray, or for a `sense` of -1 against it, with no near or far plane.
  std::optional<v1::Hit> cast(double sense) const {
    auto request = for_same_scene<v1::CastRayRequest>();
    request.set_detail(request_.detail());
    *request.mutable_filter() = request_.filter();
    *request.mutable_ray() = ray_;
    v1::Vec3& direction = *request.mutable_ray()->mutable_direction();
    direction.set_x(sense * direction.x());
    direction.set_y(sense * direction.y());
    direction.set_z(sense * direction.z());
    const v1::CastRayResponse response = client_.cast_ray(request);
    return response.hits().empty() ? std::nullopt : std::optional(response.hits(0));
  }

  void check_filters() {
    const std::size_t before = causes_.size();
    for (const auto& [flags, change] : without_each_filter(request_.filter())) {
      if (const auto hit = hit_with(change)) add("{} excludes {}.", flags, hit->object_id());
    }
    if (causes_.size() > before || request_.filter().ByteSizeLong() == 0) return;
    if (const auto hit = hit_with([](Request& r) { r.clear_filter(); })) {
      add("Several filters exclude {}.", hit->object_id());
    }
  }

  void check_planes() {
    const std::optional<v1::Hit> hit = cast(1);
    if (!hit) return;
    const bool is_near =
        hit->distance() - steps_.near_distance() < steps_.far_distance() - hit->distance();
    add("{} is on the ray at {}, {} plane at {}.", hit->object_id(), rounded(hit->distance()),
        is_near ? "before the near" : "beyond the far",
        rounded(is_near ? steps_.near_distance() : steps_.far_distance()));
  }

  /// Something is behind most cameras, so in perspective only the whole scene counts.
  void check_behind(const v1::Box& bounds) {
    if (!steps_.perspective()) {
      if (const auto hit = cast(-1)) {
        add("{} is {} before the near plane, where the ray starts, or behind the camera.",
            hit->object_id(), rounded(hit->distance()));
        return;
      }
    }
    const glm::dmat4 clip_from_world =
        to_matrix(request_.camera().projection()) * to_matrix(request_.camera().view());
    const dvec3 forward =
        steps_.perspective() ? dvec3(glm::transpose(clip_from_world)[3]) : to_glm(ray_.direction());
    const dvec3 origin = to_glm(ray_.origin());
    const dvec3 reach = glm::max(forward * (to_glm(bounds.min()) - origin),
                                 forward * (to_glm(bounds.max()) - origin));
    if (reach.x + reach.y + reach.z < 0) {
      add("The whole scene is {}behind the camera; do the view and the projection differ in "
          "handedness?",
          steps_.perspective() ? "" : "before the near plane or ");
    }
  }

  void check_surroundings(const v1::SceneInfo& scene) {
    const double radius = std::max(least_search_radius, 2 * request_.radius());
    if (const auto hit = hit_with([=](Request& r) { r.set_radius(radius); })) {
      const bool is_thin = hit->has_face() && hit->vertices_size() < 3;
      add("{}{} is {:.3g} from the cursor, and --radius {} finds it.",
          is_thin ? "Lines and points need a radius: " : "", hit->object_id(),
          hit->cursor_distance(), std::floor(hit->cursor_distance()) + 1);
    } else if (request_.radius() == 0 && scene.line_count() + scene.point_count() > 0) {
      add("Lines and points need a --radius, though none is within {} of the cursor.", radius);
    }
  }

  /// Whether a query can find the object anywhere.
  [[nodiscard]] bool is_findable(const std::string& id) const {
    auto request = for_same_scene<v1::FindClosestPointsRequest>();
    compat::resize(*request.mutable_points(), 3, 0);
    request.mutable_filter()->mutable_only()->add_ids(id);
    return !client_.find_closest_points(request).hits().object_ids().empty();
  }

  /// No query sees these objects, so whether they are under the cursor cannot be asked.
  void check_objects() {
    const v1::ObjectSet& only = request_.filter().only();
    const std::set<std::string> ids(only.ids().begin(), only.ids().end());
    const std::set<std::string> groups(only.groups().begin(), only.groups().end());
    std::set<std::string> missing_ids = ids;
    std::set<std::string> missing_groups = groups;
    Lines hidden;
    Lines singular;
    const v1::ListObjectsResponse list = all_objects(client_, request_.scene());
    for (const v1::Object& object : list.objects()) {
      bool is_wanted = !request_.filter().has_only() || ids.contains(object.id());
      missing_ids.erase(object.id());
      for (const std::string& group : object.groups()) {
        is_wanted = is_wanted || groups.contains(group);
        missing_groups.erase(group);
      }
      if (!is_wanted) continue;
      if (object.hidden()) {
        hidden.push_back(object.id());
      } else if (singular.size() <= most_named && may_be_singular(object) &&
                 !is_findable(object.id())) {
        singular.push_back(object.id());
      }
    }
    for (const std::string& id : missing_ids) add("--only names {}, which is no object.", id);
    for (const std::string& name : missing_groups) {
      add("--only-group names {}, which is no group.", name);
    }
    if (!hidden.empty()) add("No query finds what is hidden: {}.", some_of(hidden));
    if (!singular.empty()) {
      add("No query finds what has a singular transform: {}.", some_of(singular));
    }
  }

  const Client& client_;
  const Request& request_;
  const v1::PickSteps& steps_;
  const v1::Ray& ray_;
  Lines causes_;
};

}  // namespace

std::string explain_answer(const Client& client, const Request& request,
                           const v1::PickRayResponse& response, CameraSource source) {
  if (!response.has_steps()) throw std::runtime_error("the server is too old for --explain");
  const v1::PickSteps& steps = response.steps();
  std::string text = steps_text(request, steps, response.ray());
  if (!response.hits().empty()) return text;
  return text + section("\nLikely causes of the miss",
                        MissDiagnosis(client, request, steps, response.ray()).causes(source));
}

std::string explain_refusal(const Client& client, const Request& request, const RpcError& error) {
  if (error.code() != grpc::INVALID_ARGUMENT) return "";
  Lines remedies;
  for (const auto& [phrase, change] : matrix_orders(request.camera())) {
    const auto response = try_pick(client, request, change);
    if (!response) continue;
    remedies.push_back(
        fmt::format("With {}, it is accepted and hits {}.", phrase,
                    response->hits().empty() ? "nothing" : response->hits(0).object_id()));
  }
  return remedies.empty() ? "" : section("The server refuses the camera", remedies);
}

}  // namespace hitscan::cli
