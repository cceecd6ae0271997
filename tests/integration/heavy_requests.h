#pragma once

#include <array>
#include <string>

#include "tests/integration/served.h"
#include "tests/support/random.h"

namespace hitscan::test {

inline const std::string render_path = "/hitscan.v1.QueryService/Render";

/// Triangles that each span the view of `plain_camera`, so that every ray must test them all.
inline v1::UploadSceneRequest thicket(int triangles, const std::string& scene = "",
                                      double size = 9) {
  v1::UploadSceneRequest request =
      Text("edit {put_meshes {id: 'm'} put_objects {id: 'o' mesh_id: 'm'}}");
  request.set_scene(scene);
  v1::Mesh& mesh = *request.mutable_edit()->mutable_put_meshes(0);
  Random random(7);
  for (int i = 0; i < triangles; ++i) {
    const std::array center{random.real(-1, 1), random.real(-1, 1), random.real(-6, -4)};
    for (int number = 0; number < 9; ++number)
      mesh.add_positions(center[number % 3] + random.real(-size, size));
  }
  return request;
}

inline v1::UploadSceneRequest dust(int triangles, const std::string& scene) {
  return thicket(triangles, scene, 0.01);
}

inline v1::RenderRequest largest_picture() {
  v1::RenderRequest request = Text(plain_camera);
  request.mutable_camera()->mutable_viewport()->set_width(8192);
  request.mutable_camera()->mutable_viewport()->set_height(8192);
  return request;
}

inline void ignore(const google::protobuf::Message& /*part*/) {}

}  // namespace hitscan::test
