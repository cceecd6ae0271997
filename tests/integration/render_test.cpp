#include <set>

#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

class RenderCall : public Served {
 protected:
  /// The bands joined, after a check of their order and size.
  v1::HitColumns render(const v1::RenderRequest& request) {
    v1::HitColumns whole;
    client.render(request, [&](const v1::RenderResponse& band) {
      EXPECT_EQ(band.first_row() * request.camera().viewport().width(), whole.distances_size());
      EXPECT_LT(band.ByteSizeLong(), 4 << 20);
      whole.MergeFrom(band.hits());
    });
    return whole;
  }
};

TEST_F(RenderCall, AgreesWithPickRayAndCastRaysToTheBit) {
  edit(
      R"(put_meshes {id: "m" positions: [-3,-2,-5, 3,-2.1,-6, 0.1,3,-4.3, 3.3,3,-7] face_sizes: 4 indices: [0,1,3,2]}
          put_objects {id: "sheet" mesh_id: "m"}
          put_objects {id: "ball" sphere {center {x: -1 z: -4} radius: 1.1}})");
  const v1::HitColumns image = render(Text(plain_camera + "want_normals: true"));
  ASSERT_EQ(image.distances_size(), 800 * 800);

  v1::PickRayRequest pick = Text(plain_camera);
  v1::CastRaysRequest batch = Text("want_normals: true");
  std::set<std::string> seen;
  for (int pixel = 0; pixel < image.distances_size(); pixel += 1999) {
    const int row = pixel / 800;
    pick.set_x(pixel % 800 + 0.5);
    pick.set_y(row + 0.5);
    const v1::PickRayResponse answer = client.pick_ray(pick);
    ASSERT_EQ(answer.hits().empty(), image.objects(pixel) < 0);
    if (answer.hits().empty()) continue;
    const v1::Hit& hit = answer.hits(0);
    seen.insert(hit.object_id());
    EXPECT_EQ(image.object_ids(image.objects(pixel)), hit.object_id());
    EXPECT_EQ(image.distances(pixel), hit.distance());
    EXPECT_EQ(image.faces(pixel), hit.has_face() ? 0 : -1);
    EXPECT_EQ(image.normals(3 * pixel + 1), static_cast<float>(hit.normal().y()));

    batch.clear_rays();
    for (const v1::Vec3& vector : {answer.ray().origin(), answer.ray().direction()}) {
      for (const double number : {vector.x(), vector.y(), vector.z()}) batch.add_rays(number);
    }
    EXPECT_EQ(client.cast_rays(batch).hits().distances(0), hit.distance());
  }
  EXPECT_THAT(seen, testing::ElementsAre("ball", "sheet"));
}

TEST_F(RenderCall, KeepsEachMessageSmallWhenIdsAreLong) {
  v1::UploadSceneRequest upload;
  for (int i = 0; i < 80 * 80; ++i) {
    v1::Object& object = *upload.mutable_edit()->add_put_objects();
    object.set_id(std::string(1000, 'x') + std::to_string(i));
    const int row = i / 80;
    object.mutable_sphere()->set_radius(0.04);
    object.mutable_sphere()->mutable_center()->set_x((i % 80 - 39.5) / 10);
    object.mutable_sphere()->mutable_center()->set_y((39.5 - row) / 10);
    object.mutable_sphere()->mutable_center()->set_z(-4);
  }
  client.upload_scene(upload);
  v1::RenderRequest request = Text(plain_camera);
  request.mutable_camera()->mutable_viewport()->set_width(80);
  request.mutable_camera()->mutable_viewport()->set_height(80);
  const v1::HitColumns image = render(request);
  for (int i = 0; i < 80 * 80; ++i) {
    ASSERT_EQ(image.object_ids(image.objects(i)).substr(1000), std::to_string(i));
  }
}

TEST_F(RenderCall, TakesWholeSidesUpToTheLimit) {
  edit("");
  v1::RenderRequest request = Text(plain_camera);
  v1::Viewport& viewport = *request.mutable_camera()->mutable_viewport();
  viewport.set_height(3);
  viewport.set_width(8192);
  EXPECT_EQ(render(request).distances_size(), 3 * 8192);
  viewport.set_width(8193);
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "camera.viewport.width has 8193 pixels",
                         [&] { render(request); }));
  viewport.set_width(10.5);
  EXPECT_TRUE(fails_with(grpc::INVALID_ARGUMENT, "whole pixels", [&] { render(request); }));
}

}  // namespace
}  // namespace hitscan::test
