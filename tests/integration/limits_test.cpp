// Each limit on a size or a value, from just below and just above, on a server with 1 GiB.

#include <cmath>
#include <functional>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"
#include "tests/support/process_memory.h"

namespace hitscan::test {
namespace {

class Limits : public Served {
 protected:
  Limits() : Served({"--max-memory", memory_is_measurable ? "1G" : "16G"}) { edit(""); }

  void TearDown() override {
    EXPECT_TRUE(client.is_serving());
    if (memory_is_measurable) {
      EXPECT_LT(peak_resident_bytes(server.id()), 1024.0 * mib);
    }
  }

  static void expect_limit(std::size_t limit, const std::string& words,
                           const std::function<void(std::size_t)>& call,
                           grpc::StatusCode code = grpc::RESOURCE_EXHAUSTED) {
    EXPECT_NO_THROW(call(limit)) << words;
    EXPECT_TRUE(fails_with(code, words, [&] { call(limit + 1); }));
  }

  void send(const std::string& method, const std::string& bytes) {
    RawStream call(server.address(), "/hitscan.v1." + method);
    call.write(bytes);
    call.finish();
  }
};

/// A field of bytes, or a nested message.
std::string field(int number, const std::string& bytes) {
  google::protobuf::UnknownFieldSet fields;
  fields.AddLengthDelimited(number, bytes);
  std::string encoded;
  fields.SerializeToString(&encoded);
  return encoded;
}

std::string repeated(const std::string& piece, std::size_t count) {
  std::string bytes;
  while (count-- > 0) bytes += piece;
  return bytes;
}

/// `across` upright segments against `down` level ones, and `extra` more pairs.
v1::IntersectSegmentsRequest lattice(int across, int down, std::size_t extra) {
  v1::IntersectSegmentsRequest request;
  const auto add = [](v1::SegmentSet* set, std::array<double, 4> ends) {
    set->mutable_coords()->Add(ends.begin(), ends.end());
  };
  for (int x = 0; x < across; ++x) add(request.mutable_a(), {x + 0.5, 0, x + 0.5, 1.0 * down});
  for (int y = 0; y < down; ++y) add(request.mutable_b(), {0, y + 0.5, 1.0 * across, y + 0.5});
  while (extra-- > 0) add(request.mutable_b(), {0, 0.25, 1, 0.25});
  return request;
}

TEST_F(Limits, OnARequest) {
  expect_limit(64 * mib, "limit is 64 MiB; send fewer", [&](std::size_t size) {
    send("SceneService/GetScene", field(15, std::string(size - 5, 'x')));
  });
}

TEST_F(Limits, OnAnAnswer) {
  // Each hit repeats the metadata, and each sheet is a hit.
  v1::UpdateSceneRequest update =
      Text("edit {put_meshes {id: 'm'} put_objects {id: 'o' mesh_id: 'm'}}");
  (*update.mutable_edit()->mutable_put_objects(0)->mutable_metadata())["k"] =
      std::string(16'000, 'v');
  for (int sheet = 1; sheet <= 10'000; ++sheet) {
    for (const int number : {-1, -1, sheet, 1, -1, sheet, 0, 1, sheet})
      update.mutable_edit()->mutable_put_meshes(0)->add_positions(number);
  }
  client.update_scene(update);
  const auto cast = [&](int hits) {
    return client.cast_ray(Text("ray {direction {z: 1}} max_hits: " + std::to_string(hits)));
  };
  EXPECT_GT(cast(4150).ByteSizeLong(), 63 * mib);
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "64 MiB; ask for fewer", [&] { cast(4200); }));
}

TEST_F(Limits, OnNestedMessagesAndStrings) {
  expect_limit(2'000'000, "2000000 nested", [&](std::size_t count) {
    send("SceneService/UpdateScene", field(2, repeated(field(2, "a"), count - 1)));
  });
}

TEST_F(Limits, SixtyMebibytesOfEmptyMessagesAreRefusedInEveryCall) {
  const auto empties = [](int number) { return repeated(field(number, ""), 30 * mib); };
  const std::vector<std::pair<std::string, std::string>> calls = {
      {"SceneService/UpdateScene", field(2, empties(5))},
      {"SceneService/UploadScene", field(2, empties(4))},
      {"QueryService/PickRay", field(5, empties(5))},
      {"QueryService/IntersectSegments", empties(15)},
      {"SceneService/ListScenes", repeated("\x78\x01", 30 * mib)}};
  for (const auto& call : calls) {
    EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "nested", [&] {
      send(call.first, call.second);
    })) << call.first;
  }
}

TEST_F(Limits, OnAMagnitude) {
  v1::CastRayRequest request = Text("ray {origin {x: 1e30} direction {z: 1}}");
  EXPECT_NO_THROW(client.cast_ray(request));
  request.mutable_ray()->mutable_origin()->set_x(std::nextafter(1e30, 2e30));
  EXPECT_TRUE(fails_with(grpc::INVALID_ARGUMENT, "limit of a magnitude",
                         [&] { client.cast_ray(request); }));
}

TEST_F(Limits, OnNamesAndMetadata) {
  expect_limit(1024, "scene has 1025 bytes", [&](std::size_t size) {
    client.update_scene(Text("scene: '" + std::string(size, 'n') + "'"));
  });
  expect_limit(1024, "id has 1025 bytes", [&](std::size_t size) {
    edit("put_objects {sphere {} id: '" + std::string(size, 'n') + "'}");
  });
  expect_limit(16'384, "metadata has 16385 bytes", [&](std::size_t size) {
    edit("put_objects {sphere {} id: 'o' metadata {key: 'k' value: '" + std::string(size - 1, 'v') +
         "'}}");
  });
}

TEST_F(Limits, OnHitsPlanesAndCorners) {
  const std::string ray = "ray {direction {z: 1}} ";
  expect_limit(
      10'000, "max_hits is 10001",
      [&](std::size_t count) { client.cast_ray(Text(ray + "max_hits: " + std::to_string(count))); },
      grpc::INVALID_ARGUMENT);
  expect_limit(32, "33 planes", [&](std::size_t count) {
    client.cast_ray(Text(ray + "filter {" + repeated("clip_planes {normal {x: 1}}", count) + "}"));
  });
  expect_limit(10'000, "10001 corners", [&](std::size_t count) {
    std::string mesh = "face_sizes: " + std::to_string(count);
    for (std::size_t i = 0; i < count; ++i)
      mesh += " positions: [" + std::to_string(i) + "," + std::to_string(i * i) + ",0]";
    edit("put_meshes {id: 'm' " + mesh + "}");
  });
}

TEST_F(Limits, OnAnImage) {
  expect_limit(8192, "height has 8193 pixels", [&](std::size_t side) {
    v1::RenderRequest request = Text(plain_camera);
    request.mutable_camera()->mutable_viewport()->set_width(8192);
    request.mutable_camera()->mutable_viewport()->set_height(static_cast<double>(side));
    client.render(request, [](const v1::RenderResponse& /*band*/) {});
  });
}

TEST_F(Limits, OnIntersectionsInAMessage) {
  expect_limit(500'000, "use StreamIntersections", [&](std::size_t count) {
    EXPECT_EQ(client.intersect_segments(lattice(1000, 500, count - 500'000)).intersections_size(),
              count);
  });
}

TEST_F(Limits, DISABLED_OnIntersectionsInAStream) {
  expect_limit(50'000'000, "50000000 intersections", [&](std::size_t count) {
    std::size_t received = 0;
    client.stream_intersections(lattice(10'000, 5000, count - 50'000'000),
                                [&](const auto& part) { received += part.a_size(); });
    EXPECT_EQ(received, count);
  });
}

TEST_F(Limits, AHundredThousandIdenticalSegmentsAreRefused) {
  const v1::IntersectSegmentsRequest request =
      Text("a {" + repeated("coords: [0,0,1,1] ", 100'000) + "}");
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "500000 intersections",
                         [&] { client.intersect_segments(request); }));
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "50000000 intersections", [&] {
    client.stream_intersections(request, [](const auto& /*part*/) {});
  }));
}

TEST_F(Limits, ACompressedRequestIsNotInflated) {
  RawStream call(server.address(), "/hitscan.v1.SceneService/GetScene", {.compressed = true});
  call.write(field(15, std::string(200 * mib, '\0')));
  EXPECT_TRUE(fails_with(grpc::UNIMPLEMENTED, "gzip", [&] { call.finish(); }));
  if (memory_is_measurable) {
    EXPECT_LT(peak_resident_bytes(server.id()), 100.0 * mib);
  }
}

}  // namespace
}  // namespace hitscan::test
