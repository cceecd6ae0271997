// Casts a ray and intersects two segments, with no server.

#include <iostream>

#include "hitscan/engine.h"

int main() try {
  const hitscan::Engine engine;

  hitscan::v1::UpdateSceneRequest update;
  hitscan::v1::Object& ball = *update.mutable_edit()->add_put_objects();
  ball.set_id("ball");
  ball.mutable_sphere()->set_radius(1);
  engine.update_scene(update);

  hitscan::v1::CastRayRequest cast;
  cast.mutable_ray()->mutable_origin()->set_z(5);
  cast.mutable_ray()->mutable_direction()->set_z(-1);
  const hitscan::v1::Hit hit = engine.cast_ray(cast).hits(0);
  std::cout << hit.object_id() << " at " << hit.distance() << '\n';

  hitscan::v1::IntersectSegmentsRequest lines;
  for (const double number : {0, 0, 4, 4, 0, 4, 4, 0}) lines.mutable_a()->add_coords(number);
  const hitscan::v1::Intersection cross = engine.intersect_segments(lines).intersections(0);
  std::cout << "segments cross at " << cross.x() << ", " << cross.y() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
