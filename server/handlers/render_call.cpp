#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/queries/render/render.h"
#include "handlers/handlers.h"
#include "handlers/limits.h"
#include "handlers/messages/cameras.h"
#include "handlers/messages/columns.h"
#include "handlers/messages/hits.h"
#include "handlers/work_ahead.h"

namespace hitscan::api {
namespace {

/// Few enough for the cache, and enough to hide the cost of a message.
constexpr std::size_t pixels_in_band = 65536;
constexpr std::size_t most_pixel_bytes = 28;
constexpr std::size_t id_bytes_in_message = limits::mib;
static_assert(pixels_in_band >= limits::image_side);
static_assert(pixels_in_band * most_pixel_bytes + 2 * id_bytes_in_message < limits::part_bytes);

std::size_t read_side(double side, const Field& field) {
  if (side != std::floor(side)) field.refuse("is {}, but an image has whole pixels", side);
  field.check_size(static_cast<std::size_t>(std::min(side, 1e18)), limits::image_side, "pixels",
                   "render it in pieces, with off-centre projections");
  return static_cast<std::size_t>(side);
}

double read_mark_size(double pixels, const Field& field) {
  if (read_length(pixels, field) > limits::mark_pixels) {
    field.refuse("is {}, and the limit is {} pixels", pixels, limits::mark_pixels);
  }
  return pixels;
}

/// Takes a filter's limits of distance from it, as limits of depth. A min_distance of 0 is no
/// limit: an orthographic camera may see what is behind its own plane.
DepthRange take_depths(Filter& filter) {
  const double min = std::exchange(filter.min_distance, 0);
  return {min > 0 ? min : -infinity, std::exchange(filter.max_distance, infinity)};
}

struct Band {
  v1::RenderResponse message;
  ColumnRoom room;
};

/// Sends ahead, in messages without rows, as many of a band's new ids as would make it too large.
void send_surplus_ids(Call& call, v1::RenderResponse& band) {
  auto& ids = *band.mutable_hits()->mutable_object_ids();
  v1::RenderResponse ahead;
  ahead.set_first_row(band.first_row());
  ahead.set_revision(band.revision());
  std::size_t bytes = 0;
  auto unsent = ids.begin();
  for (auto id = ids.begin(); id != ids.end();) {
    bytes += (id++)->size() + 3;
    if (bytes < id_bytes_in_message) continue;
    ahead.mutable_hits()->mutable_object_ids()->Assign(unsent, id);
    call.write(ahead);
    unsent = id;
    bytes = 0;
  }
  ids.erase(ids.begin(), unsent);
}

}  // namespace

void render(Call& call) {
  v1::RenderRequest request;
  call.read_first(request);
  const Camera camera = read_camera(request.camera());
  const std::size_t width = read_side(camera.viewport().width, "camera.viewport.width");
  const std::size_t height = read_side(camera.viewport().height, "camera.viewport.height");
  Filter filter = read_filter(request.filter());
  const auto depths = request.view_depth() ? std::optional(take_depths(filter)) : std::nullopt;
  const SnapshotPtr snapshot = find_scene(call, request);
  const Scene scene =
      snapshot->scene.narrowed_for_rays(filter, std::min(width * height, 2 * pixels_in_band));
  const Picture picture{scene,
                        camera,
                        filter,
                        depths,
                        std::nullopt,
                        read_mark_size(request.point_size(), "point_size"),
                        read_mark_size(request.line_width(), "line_width")};

  const std::size_t band_height = std::bit_floor(pixels_in_band / width);
  const auto make = [&](std::size_t index, Band& band) {
    const std::size_t first_row = index * band_height;
    const std::size_t pixels = width * std::min(band_height, height - first_row);
    band.message.set_first_row(static_cast<std::uint32_t>(first_row));
    band.message.set_revision(snapshot->revision);
    picture.render(first_row,
                   band.room.make(*band.message.mutable_hits(), pixels, request.want_normals()),
                   call.cancellation());
  };
  call.claim(std::min(width * height, 2 * pixels_in_band) * ColumnRoom::most_entry_bytes);
  ObjectNumbers numbers;
  const auto send = [&](Band& band) {
    numbers.write(band.room, *band.message.mutable_hits());
    send_surplus_ids(call, band.message);
    call.write(band.message);
  };
  work_ahead<Band>((height - 1) / band_height + 1, make, send);
}

}  // namespace hitscan::api
