#include "core/queries/render/render.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <utility>

#include "core/bvh/ray_traversal.h"
#include "core/queries/raycast/caps.h"
#include "core/queries/render/marks.h"

namespace hitscan {
namespace {

/// Renders tiles of one band of rows, on one thread.
class TileRenderer {
 public:
  TileRenderer(const Picture& picture, std::size_t first_row, const HitColumns& columns)
      : picture_(picture),
        columns_(columns),
        first_row_(first_row),
        width_(static_cast<std::size_t>(picture.pixels().width)) {}

  void render(const Tile& tile, const CancellationCheck& check_cancelled) {
    const Camera& camera = picture_.camera;
    bool has_rays = false;
    const auto rays = [&]() -> const RayGrid& {
      if (!std::exchange(has_rays, true)) make_rays(tile);
      return rays_;
    };
    traverse_tile(
        picture_.scene.tlas(), picture_.filter,
        {tile.width, tile.height, camera.is_perspective(), camera.projection_of(tile), rays}, hits_,
        check_cancelled);
    const bool has_caps = picture_.filter.capped_planes > 0;
    if (hits_.candidates.empty()) {
      write_misses(tile);
      if (!has_caps) return;
    } else {
      write_hits(tile);
      if (!columns_.normals.empty()) write_normals(tile);
    }
    if (has_caps) {
      for_each_pixel(tile, [&, &grid = rays()](std::size_t place, std::size_t i) {
        put_cap_first(picture_.scene.tlas(), picture_.filter, grid.ray_at(i), columns_, place,
                      check_cancelled);
      });
    }
    if (picture_.view_depth) convert_to_depths(tile);
  }

 private:
  void make_rays(const Tile& tile) {
    picture_.camera.rays_through(tile, rays_);
    if (picture_.view_depth.value_or(DepthRange()) == DepthRange()) return;
    for_each_pixel(tile, [&](std::size_t /*place*/, std::size_t i) {
      const Ray ray = picture_.camera.between_depths(rays_.ray_at(i), *picture_.view_depth);
      rays_.min_distances[i] = ray.min_distance;
      rays_.max_distances[i] = ray.max_distance;
    });
  }

  [[nodiscard]] std::size_t place_of(const Tile& tile, std::size_t row) const {
    return (tile.top - first_row_ + row) * width_ + tile.left;
  }

  /// Calls `visit` with each pixel's place in the columns, and its index in the grid.
  template <class Visit>
  void for_each_pixel(const Tile& tile, const Visit& visit) const {
    const std::size_t width = tile.width;
    for (std::size_t row = 0; row < tile.height; ++row) {
      const std::size_t place = place_of(tile, row);
      const std::size_t first = RayGrid::index_of(0, row);
#pragma GCC unroll 32
      for (std::size_t column = 0; column < RayGrid::side; ++column) {
        if (column == width) break;
        visit(place + column, first + RayGrid::index_of(column, 0));
      }
    }
  }

  void write_misses(const Tile& tile) const {
    for (std::size_t row = 0; row < tile.height; ++row) {
      columns_.set_misses(place_of(tile, row), tile.width);
    }
  }

  void write_hits(const Tile& tile) const {
    const HitCandidate* const candidates = hits_.candidates.data();
    for_each_pixel(tile, [&, columns = columns_](std::size_t place, std::size_t i) {
      // A candidate's own t is infinite for a miss, and otherwise 0, which turns -0 into 0.
      const HitCandidate& hit = candidates[hits_.numbers[i]];
      columns.set(place, hits_.ts[i] * rays_.speeds[i] + hit.crossing.t, hit.instance, hit.face);
    });
  }

  void write_normals(const Tile& tile) const {
    for_each_pixel(tile, [&](std::size_t place, std::size_t i) { write_normal(place, i); });
  }

  [[gnu::noinline]] void write_normal(std::size_t place, std::size_t i) const {
    columns_.set_normal(place, hits_.candidates[hits_.numbers[i]], rays_.ray_at(i),
                        Detail::surface);
  }

  void convert_to_depths(const Tile& tile) const {
    const DepthAxis axis = picture_.camera.depth_axis(rays_.ray_at(0));
    for_each_pixel(tile, [&](std::size_t place, std::size_t i) {
      if (columns_.objects[place] == nullptr) return;
      columns_.distances[place] = axis.depth_at(rays_.ray_at(i), columns_.distances[place]);
    });
  }

  const Picture& picture_;
  const HitColumns& columns_;
  std::size_t first_row_;
  std::size_t width_;
  RayGrid rays_;
  TileHits hits_;
};

}  // namespace

void Picture::render(std::size_t first_row, const HitColumns& columns,
                     const CancellationCheck& check_cancelled) const {
  constexpr std::size_t side = RayGrid::side;
  constexpr std::size_t tiles_in_task = 4;
  const auto width = static_cast<std::size_t>(pixels().width);
  const std::size_t height = columns.distances.size() / width;
  const std::size_t tiles_across = (width + side - 1) / side;
  const std::size_t tile_count = tiles_across * ((height + side - 1) / side);
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, tile_count, tiles_in_task),
      [&](const auto& tiles) {
        TileRenderer renderer(*this, first_row, columns);
        for (std::size_t i = tiles.begin(); i < tiles.end(); ++i) {
          check_cancelled();
          const std::size_t left = i % tiles_across * side;
          const std::size_t top = i / tiles_across * side;
          renderer.render({pixels(), left, first_row + top, std::min(side, width - left),
                           std::min(side, height - top)},
                          check_cancelled);
        }
      },
      tbb::simple_partitioner());
  if ((point_size > 0 && scene.point_count() > 0) || (line_width > 0 && scene.line_count() > 0)) {
    draw_points_and_lines(*this, first_row, columns, check_cancelled);
  }
}

}  // namespace hitscan
