#include "tests/bench/stage.h"

#include <algorithm>
#include <atomic>
#include <future>

#include "core/queries/raycast/cast.h"
#include "core/queries/render/render.h"
#include "handlers/messages/cameras.h"
#include "handlers/messages/edit_reader.h"
#include "handlers/messages/geometry.h"
#include "handlers/messages/hits.h"

namespace hitscan::bench {
namespace {

constexpr std::size_t rays_in_call = 65536;

void keep(const v1::HitColumns& hits, std::size_t first, Answers& answers) {
  std::copy_n(hits.distances().data(), hits.distances_size(), answers.distances.data() + first);
  std::copy_n(hits.objects().data(), hits.objects_size(), answers.objects.data() + first);
  std::copy_n(hits.faces().data(), hits.faces_size(), answers.faces.data() + first);
}

void fill(v1::CastRaysRequest& request, const CallerRays& rays, std::size_t first,
          std::size_t last) {
  const auto [any_hit, as_floats, from_one_origin] = rays.options;
  const std::size_t stride = from_one_origin ? 3 : 6;
  const auto assign = [&](auto* field, const auto* numbers) {
    field->Assign(numbers + stride * first, numbers + stride * last);
  };
  request.set_any_hit(any_hit);
  if (from_one_origin) api::write(vector_at(&rays.all[6 * first]), *request.mutable_origin());
  if (as_floats) return assign(request.mutable_float_rays(), rays.floats.data());
  assign(request.mutable_rays(), from_one_origin ? rays.directions.data() : rays.all.data());
}

}  // namespace

CallerRays::CallerRays(std::span<const double> rays, RayOptions how) : options(how), all(rays) {
  for (std::size_t i = 0; how.from_one_origin && i < rays.size(); i += 6) {
    directions.insert(directions.end(), {rays[i + 3], rays[i + 4], rays[i + 5]});
  }
  const std::span<const double> sent = how.from_one_origin ? directions : rays;
  if (how.as_floats) floats.assign(sent.begin(), sent.end());
}

v1::RenderRequest picture_by(const v1::Camera& camera) {
  v1::RenderRequest request;
  *request.mutable_camera() = camera;
  return request;
}

void Remote::upload(const v1::SceneEdit& edit, const std::string& scene) const {
  v1::UploadSceneRequest request;
  request.set_scene(scene);
  *request.mutable_edit() = edit;
  client.upload_scene(request);
}

void Remote::cast(const CallerRays& rays, Answers& answers, std::size_t callers) const {
  const std::size_t count = answers.distances.size();
  std::atomic<std::size_t> next = 0;
  const auto call = [&] {
    v1::CastRaysRequest request;
    for (std::size_t first = 0; (first = next.fetch_add(rays_in_call)) < count;) {
      fill(request, rays, first, std::min(first + rays_in_call, count));
      keep(client.cast_rays(request).hits(), first, answers);
    }
  };
  std::vector<std::future<void>> others(callers - 1);
  for (auto& other : others) other = std::async(std::launch::async, call);
  call();
  for (auto& other : others) other.get();
}

void Remote::render(const v1::RenderRequest& request, Answers& answers) const {
  const auto width = static_cast<std::size_t>(request.camera().viewport().width());
  client.render(request, [&](const v1::RenderResponse& band) {
    keep(band.hits(), band.first_row() * width, answers);
  });
}

InProcess::InProcess(const v1::SceneEdit& edit) {
  api::EditReader reader;
  reader.add(edit);
  scene_ = std::make_shared<Scene>(Scene().edited(std::move(reader).finish(never_cancelled).first));
}

void InProcess::cast(std::span<const double> rays, Answers& answers, bool any_hit) {
  const auto read = [&](std::size_t first, std::span<Ray> some) {
    for (const double* numbers = &rays[6 * first]; Ray & ray : some) {
      new (&ray) Ray(Ray::along(vector_at(numbers), vector_at(numbers + 3)));
      numbers += 6;
    }
  };
  cast_batch(*scene_, {read, any_hit}, {}, columns_of(answers));
}

void InProcess::render(const v1::RenderRequest& request, Answers& answers) {
  Picture{*scene_, api::read_camera(request.camera()), api::read_filter(request.filter())}.render(
      0, columns_of(answers));
}

HitColumns InProcess::columns_of(Answers& answers) {
  objects_.resize(answers.distances.size());
  return {answers.distances, objects_, answers.faces, {}};
}

}  // namespace hitscan::bench
