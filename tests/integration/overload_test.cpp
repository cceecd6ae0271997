// Callers who take too much memory or time, are too many, or go away.

#include <atomic>
#include <cstdio>
#include <deque>
#include <future>
#include <thread>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"
#include "tests/support/process_memory.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

const std::string render_path = "/hitscan.v1.QueryService/Render";

/// Triangles that each span the view of `plain_camera`, so that every ray must test them all.
v1::UploadSceneRequest thicket(int triangles, const std::string& scene = "", double size = 9) {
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

v1::UploadSceneRequest dust(int triangles, const std::string& scene) {
  return thicket(triangles, scene, 0.01);
}

v1::RenderRequest largest_picture() {
  v1::RenderRequest request = Text(plain_camera);
  request.mutable_camera()->mutable_viewport()->set_width(8192);
  request.mutable_camera()->mutable_viewport()->set_height(8192);
  return request;
}

void ignore(const google::protobuf::Message& /*part*/) {}

class Impatient : public Served {
 protected:
  Impatient() : Served({"--max-query-time", "0.5", "--max-stall-time", "0.5"}) {}
};

TEST_F(Impatient, EndsAQueryThatWorksTooLong) {
  client.upload_scene(thicket(50'000));
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "--max-query-time",
                         [&] { client.render(largest_picture(), ignore); }));
}

TEST_F(Impatient, EndsAnUploadThatStallsAndOneThatTrickles) {
  RawStream stalled(server.address(), upload_path);
  RawStream trickle(server.address(), upload_path);
  stalled.write(dust(1, "stalled"));
  for (int part = 0; part < 1000 && trickle.write(""); ++part) std::this_thread::sleep_for(20ms);
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "stalled", [&] { trickle.finish(); }));
  EXPECT_FALSE(stalled.read());
  EXPECT_THAT(client.list_scenes({}).scenes(), testing::IsEmpty());
}

TEST_F(Impatient, LetsAnUploadThatKeepsPaceTakeLonger) {
  RawStream upload(server.address(), upload_path);
  const v1::UploadSceneRequest part = dust(2000, "");
  for (int i = 0; i < 40; ++i) {
    upload.write(part);
    std::this_thread::sleep_for(25ms);
  }
  upload.finish();
  EXPECT_EQ(client.get_scene({}).scene().triangle_count(), 80'000);
}

TEST_F(Impatient, EndsAStreamThatIsNotRead) {
  edit("");
  RawStream unread(server.address(), render_path);
  unread.write(largest_picture());
  EXPECT_THAT(server.wait_for_log("Render DEADLINE_EXCEEDED"), HasSubstr("stalled"));
}

using Overload = Served;

// Left to run, each of these would take hours.
TEST_F(Overload, WorkStopsOnceItsDeadlinePassesOrItsCallerLeaves) {
  client.upload_scene(thicket(50'000));
  v1::CastRaysRequest batch;
  for (int i = 0; i < 6 * 500'000; ++i) batch.add_rays(i % 6 == 5 ? -1 : 0);
  const Client hurried({.address = server.address(), .timeout = 1s});
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "", [&] { hurried.cast_rays(batch); }));
  EXPECT_THAT(server.wait_for_log("/CastRays "), testing::Not(HasSubstr("--max-query-time")));
  {
    RawStream leaving(server.address(), render_path);
    leaving.write(largest_picture());
    client.get_scene({});
  }
  EXPECT_THAT(server.wait_for_log("/Render "), HasSubstr("CANCELLED"));
}

TEST_F(Overload, StalledCallsOfAnyNumberLeaveRoomForPicks) {
  edit("put_objects {id: 'ball' sphere {center {z: -5} radius: 1}}");
  std::deque<RawStream> stalled;
  for (int i = 0; i < 1500; ++i) {
    stalled.emplace_back(server.address(),
                         i % 3 == 0 ? upload_path : "/hitscan.v1.QueryService/PickRay");
    if (i % 50 != 0) continue;
    ASSERT_EQ(client.pick_ray(Text(plain_camera + "x: 400 y: 400")).hits_size(), 1) << i;
  }
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "512 open calls", [&] { stalled[1].finish(); }));
}

TEST_F(Overload, LongCallsPastTheirLimitAreTurnedAway) {
  std::deque<RawStream> uploads;
  for (int i = 0; i < 257; ++i) uploads.emplace_back(server.address(), upload_path);
  EXPECT_THAT(server.wait_for_log("UploadScene RESOURCE_EXHAUSTED"), HasSubstr("limit of 256"));
  int refused = 0;
  for (RawStream& upload : uploads) {
    upload.write("");
    refused += fails_with(grpc::RESOURCE_EXHAUSTED, "", [&] { upload.finish(); }) ? 1 : 0;
  }
  EXPECT_EQ(refused, 1);
}

class SmallMemory : public Served {
 protected:
  SmallMemory() : Served({"--max-memory", "200M"}) {}

  void SetUp() override {
    if (!memory_is_measurable) GTEST_SKIP() << "a sanitizer's memory counts toward the limit";
  }
};

TEST_F(SmallMemory, AFullServerRefusesScenesAnswersPicksAndCanBeEmptied) {
  int scenes = 0;
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "--max-memory", [&] {
    for (; scenes < 100; ++scenes) client.upload_scene(dust(100'000, std::to_string(scenes)));
  }));
  EXPECT_GE(scenes, 6);
  EXPECT_EQ(client.list_scenes({}).scenes_size(), scenes);
  EXPECT_NO_THROW(client.pick_ray(Text(plain_camera + "scene: '0'")));
  for (const char* name : {"0", "1"})
    client.delete_scene(Text("scene: '" + std::string(name) + "'"));
  EXPECT_NO_THROW(client.upload_scene(dust(100'000, "again")));
  EXPECT_LT(peak_resident_bytes(server.id()), 200 * mib);
}

TEST_F(SmallMemory, ASmallAreaClaimsOnlyWhatItFinds) {
  v1::UploadSceneRequest row;
  for (int i = 0; i < 100'000; ++i) {
    v1::Object& object = *row.mutable_edit()->add_put_objects();
    object.set_id(std::to_string(i));
    object.mutable_sphere()->set_radius(1);
    object.mutable_sphere()->mutable_center()->set_x(3 * i);
    object.mutable_sphere()->mutable_center()->set_z(-5);
  }
  client.upload_scene(row);
  // This leaves less room than a claim for every object would need.
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "--max-memory", [&] {
    for (int i = 0; i < 2000; ++i) client.upload_scene(dust(10'000, std::to_string(i)));
  }));
  const Text area(plain_camera + "outline {x: 399 y: 399} outline {x: 401 y: 401}");
  EXPECT_THAT(client.pick_area(area).object_ids(), testing::ElementsAre("0"));
}

TEST_F(SmallMemory, ManyLargeCallersAtOnceAreRefusedAndNotFatal) {
  const v1::UploadSceneRequest upload = dust(1'500'000, "");
  v1::IntersectSegmentsRequest copies;
  for (int i = 0; i < 4 * 100'000; ++i) copies.mutable_a()->add_coords(i % 4);
  std::vector<std::future<testing::AssertionResult>> calls(12);
  for (std::size_t i = 0; i < calls.size(); ++i) {
    calls[i] = std::async(std::launch::async, [&, i] {
      const Client own(server.address());
      return fails_with(grpc::RESOURCE_EXHAUSTED, "", [&] {
        if (i % 2 == 0) own.upload_scene(upload);
        if (i % 2 == 1) own.stream_intersections(copies, ignore);
      });
    });
  }
  for (auto& call : calls) EXPECT_TRUE(call.get());
  // The default limit is three quarters of what there is.
  EXPECT_LT(peak_resident_bytes(server.id()), 200 * mib * 4 / 3);
  EXPECT_NO_THROW(client.upload_scene(dust(1000, "")));
}

TEST(Soak, DISABLED_TenMinutesOfMixedLoadLeaveMemoryFlat) {
  const ScratchFolder data;
  const ServerProcess server({"--data", data.path(), "--log-level", "info"});
  const Client client(server.address());
  const v1::UploadSceneRequest upload = dust(30'000, "");
  client.upload_scene(upload);
  v1::CastRaysRequest batch;
  v1::IntersectSegmentsRequest segments;
  Random random(8);
  for (int i = 0; i < 6 * 10'000; ++i) batch.add_rays(random.real(-1, 1));
  for (int i = 0; i < 4 * 500; ++i) segments.mutable_a()->add_coords(random.real(-1, 1));

  const std::vector<std::function<void(int)>> chores = {
      [&](int) { client.pick_ray(Text(plain_camera + "x: 400 y: 400 max_hits: 50")); },
      [&](int) { client.cast_rays(batch); },
      [&](int) { client.render(Text(plain_camera), ignore); },
      [&](int) { client.stream_intersections(segments, ignore); },
      [&](int) { client.upload_scene(upload); },
      [&](int turn) {
        client.update_scene(Text("edit {put_objects {id: '" + std::to_string(turn % 500) +
                                 "' sphere {radius: 1 center {x: " + std::to_string(turn) +
                                 "}}}}"));
      },
      [&](int turn) {
        const Text scene("scene: 'passing " + std::to_string(turn) + "'");
        client.update_scene(scene);
        client.delete_scene(scene);
        EXPECT_THROW(client.get_scene(scene), RpcError);
      },
      [&](int) { RawStream(server.address(), upload_path).write(upload); }};
  std::atomic<bool> is_running = true;
  std::atomic<int> calls = 0;
  std::vector<std::future<void>> callers(chores.size());
  std::ranges::transform(chores, callers.begin(), [&](const auto& chore) {
    return std::async(std::launch::async, [&] {
      for (int turn = 0; is_running; ++turn, ++calls) {
        const auto start = std::chrono::steady_clock::now();
        chore(turn);
        std::this_thread::sleep_for(2ms + 8 * (std::chrono::steady_clock::now() - start));
      }
    });
  });

  std::vector<double> medians;
  for (int minute = 1; minute <= 10; ++minute) {
    std::array<double, 60> samples{};
    for (double& sample : samples) {
      std::this_thread::sleep_for(1s);
      sample = resident_bytes(server.id()) / mib;
    }
    std::ranges::sort(samples);
    medians.push_back(samples[30]);
    std::printf("minute %d: %d calls, %.0f MiB\n", minute, calls.load(), medians.back());
  }
  is_running = false;
  for (auto& caller : callers) caller.get();
  EXPECT_LT(medians[9], 1.15 * medians[4]);
}

}  // namespace
}  // namespace hitscan::test
