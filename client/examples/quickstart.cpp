// Uploads a scene, picks it, and intersects two segments.  Usage: quickstart [HOST:PORT]
#include <iostream>
#include <numbers>

#include "hitscan/camera.h"
#include "hitscan/client.h"

int main(int argc, char** argv) try {
  namespace v1 = hitscan::v1;
  const hitscan::Client client(argc > 1 ? argv[1] : "127.0.0.1:50051");

  // A ball in front of a wall.
  v1::UploadSceneRequest upload;
  upload.set_scene("quickstart");
  v1::Mesh& square = *upload.mutable_edit()->add_put_meshes();
  square.set_id("square");
  for (const double n : {-4, -4, -2, 4, -4, -2, 4, 4, -2, -4, 4, -2}) square.add_positions(n);
  square.add_face_sizes(4);
  v1::Object& wall = *upload.mutable_edit()->add_put_objects();
  wall.set_id("wall");
  wall.set_mesh_id("square");
  v1::Object& ball = *upload.mutable_edit()->add_put_objects();
  ball.set_id("ball");
  ball.mutable_sphere()->set_radius(1);
  client.upload_scene(upload);

  // Everything under the middle of an 800 x 600 window.
  v1::PickRayRequest pick;
  pick.set_scene("quickstart");
  *pick.mutable_camera() = hitscan::client::make_camera(
      hitscan::client::look_at({0, 0, 5}, {0, 0, 0}),
      hitscan::client::perspective(std::numbers::pi / 4, 800.0 / 600, 0.1), 800, 600);
  pick.set_x(400);
  pick.set_y(300);
  pick.set_max_hits(10);
  const v1::PickRayResponse picked = client.pick_ray(pick);
  for (const v1::Hit& hit : picked.hits()) {
    std::cout << hit.object_id() << " at distance " << hit.distance() << '\n';
  }

  // The two diagonals of a square.
  v1::IntersectSegmentsRequest diagonals;
  for (const double n : {0, 0, 4, 4, 0, 4, 4, 0}) diagonals.mutable_a()->add_coords(n);
  const v1::IntersectSegmentsResponse met = client.intersect_segments(diagonals);
  for (const v1::Intersection& found : met.intersections()) {
    std::cout << Contact_Name(found.contact()) << " at " << found.x() << ", " << found.y() << '\n';
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
