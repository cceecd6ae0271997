// Callers who together, or alone, want more than --max-memory.

#include <atomic>
#include <cstdio>
#include <deque>
#include <future>
#include <thread>

#include "tests/integration/heavy_requests.h"
#include "tests/integration/raw_stream.h"
#include "tests/support/process_memory.h"

namespace hitscan::test {
namespace {

using namespace std::chrono_literals;

v1::CastRaysRequest batch_of(std::size_t bytes) {
  v1::CastRaysRequest batch;
  for (std::size_t i = 0; i < bytes / 48 * 6; ++i) batch.add_rays(i % 6 == 5 ? -1 : 0);
  return batch;
}

/// Every two of them meet.
v1::IntersectSegmentsRequest copies_of_a_segment(int count) {
  v1::IntersectSegmentsRequest copies;
  for (int i = 0; i < 4 * count; ++i) copies.mutable_a()->add_coords(i % 4);
  copies.mutable_columns()->Add(v1::INTERSECTION_COLUMN_PAIRS);
  return copies;
}

template <std::size_t Mebibytes>
class WithMemory : public Served {
 protected:
  WithMemory() : Served({"--max-memory", std::to_string(Mebibytes) + "M"}) {}

  void SetUp() override {
    if (!memory_is_measurable) GTEST_SKIP() << "a sanitizer's memory counts toward the limit";
  }

  void TearDown() override {
    if (!memory_is_measurable) return;
    EXPECT_LE(status_bytes(server.id(), "VmHWM:"), Mebibytes * mib);
  }

  /// Runs `work(client, number)` for each of `count` callers, each with its own connection.
  /// Meanwhile a bystander edits and picks, and nothing of that may fail.
  template <class Work>
  void at_once(int count, const Work& work) {
    std::deque<std::future<void>> callers;
    for (int i = 0; i < count; ++i) {
      callers.push_back(
          std::async(std::launch::async, [&, i] { work(Client(server.address()), i); }));
    }
    for (auto& caller : callers) {
      do {
        EXPECT_NO_THROW(edit("put_objects {id: 'bystander' sphere {radius: 1}}"));
        EXPECT_NO_THROW(client.pick_ray(Text(plain_camera)));
      } while (caller.wait_for(5ms) != std::future_status::ready);
      EXPECT_NO_THROW(caller.get());
    }
  }
};

using SmallMemory = WithMemory<200>;
using OneGibibyte = WithMemory<1024>;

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

TEST_F(SmallMemory, CallsThatCannotFitAreRefusedAndHarmNoOther) {
  const v1::UploadSceneRequest upload = dust(1'500'000, "");
  const v1::IntersectSegmentsRequest copies = copies_of_a_segment(9000);
  at_once(12, [&](const Client& own, int number) {
    EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "--max-memory", [&] {
      if (number % 2 == 0) own.upload_scene(upload);
      if (number % 2 == 1) own.stream_intersections(copies, ignore);
    }));
  });
}

TEST_F(SmallMemory, AMessageLargerThanMemoryEndsOnlyItsOwnCall) {
  at_once(1, [&](const Client& /*own*/, int /*number*/) {
    RawStream call(server.address(), "/hitscan.v1.QueryService/CastRays");
    call.write(std::string(300 * mib, 'x'));
    EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "still arriving", [&] { call.finish(); }));
  });
}

TEST_F(SmallMemory, SearchesThatOutgrowEachOtherTakeTurns) {
  const v1::IntersectSegmentsRequest copies = copies_of_a_segment(3000);
  at_once(4, [&](const Client& own, int /*number*/) {
    std::size_t pairs = 0;
    own.stream_intersections(copies, [&](const auto& part) { pairs += part.a_size(); });
    EXPECT_EQ(pairs, 3000 * 2999 / 2);
  });
}

TEST_F(SmallMemory, PicturesThatAreNotReadGiveWayToABatch) {
  edit("");
  std::deque<RawStream> unread;
  for (int i = 0; i < 60; ++i)
    unread.emplace_back(server.address(), render_path).write(largest_picture());
  EXPECT_NO_THROW(client.cast_rays(batch_of(20 * mib)));
  server.wait_for_log("other calls need the memory");
}

TEST_F(SmallMemory, CallersThatSendNothingKeepNoOtherOut) {
  std::deque<RawStream> silent;
  for (int i = 0; i < 20; ++i) silent.emplace_back(server.address(), upload_path);
  edit("");
  EXPECT_NO_THROW(client.upload_scene(dust(100'000, "")));
  EXPECT_THAT(server.err(), testing::Not(testing::HasSubstr("UploadScene")));
}

TEST_F(OneGibibyte, LargeBatchesWaitTheirTurn) {
  edit("");
  const v1::CastRaysRequest batch = batch_of(45 * mib);
  at_once(24, [&](const Client& own, int /*number*/) {
    EXPECT_EQ(own.cast_rays(batch).hits().distances_size(), batch.rays_size() / 6);
  });
}

TEST_F(OneGibibyte, AHundredCallersAreAllServed) {
  edit("");
  const v1::CastRaysRequest batch = batch_of(3 * mib);
  at_once(100, [&](const Client& own, int /*number*/) {
    for (int i = 0; i < 3; ++i) own.cast_rays(batch);
  });
}

TEST_F(SmallMemory, UploadsAndBatchesThatEachFitAreAllServed) {
  edit("");
  const v1::UploadSceneRequest upload = dust(150'000, "");
  const v1::CastRaysRequest batch = batch_of(12 * mib);
  at_once(16, [&](const Client& own, int number) {
    for (int i = 0; i < 2; ++i) {
      if (number % 2 == 0) own.upload_scene(upload);
      if (number % 2 == 1) own.cast_rays(batch);
    }
  });
}

TEST(Soak, DISABLED_HalfAnHourAtTheLimitFailsNoCallAndLeavesMemoryLevel) {
  const ScratchFolder data;
  const ServerProcess server({"--data", data.path(), "--max-memory", "400M"},
                             {"HITSCAN_HTTP_LISTEN=127.0.0.1:0"});
  std::printf("%s", server.err().c_str());
  const Client client(server.address());
  client.upload_scene(dust(600'000, "ballast"));
  const v1::UploadSceneRequest upload = dust(200'000, "");
  client.upload_scene(upload);
  const v1::CastRaysRequest large_batch = batch_of(30 * mib);
  const v1::CastRaysRequest batch = batch_of(3 * mib);
  const v1::IntersectSegmentsRequest copies = copies_of_a_segment(2500);

  struct Chore {
    int callers;
    std::function<void(const Client&, int)> work;
  };
  const std::vector<Chore> chores = {
      {1, [&](auto& own, int) { own.pick_ray(Text(plain_camera + "x: 400 y: 400 max_hits: 50")); }},
      {4, [&](auto& own, int) { own.cast_rays(large_batch); }},
      {12, [&](auto& own, int) { own.cast_rays(batch); }},
      {2, [&](auto& own, int) { own.render(Text(plain_camera), ignore); }},
      {2, [&](auto& own, int) { own.stream_intersections(copies, ignore); }},
      {3, [&](auto& own, int) { own.upload_scene(upload); }},
      {1,
       [&](auto& own, int turn) {
         own.update_scene(Text("edit {put_objects {id: '" + std::to_string(turn % 500) +
                               "' sphere {radius: 1 center {x: " + std::to_string(turn) + "}}}}"));
       }},
      {1,
       [&](auto& own, int turn) {
         const Text scene("scene: 'passing " + std::to_string(turn) + "'");
         own.update_scene(scene);
         own.delete_scene(scene);
       }},
      {1, [&](auto&, int) { RawStream(server.address(), upload_path).write(upload); }},
      {3, [&](auto&, int) {
         RawStream unread(server.address(), render_path);
         unread.write(largest_picture());
         std::this_thread::sleep_for(5s);
       }}};
  std::atomic<bool> is_running = true;
  std::atomic<int> calls = 0;
  std::deque<std::jthread> callers;
  for (const Chore& chore : chores) {
    for (int i = 0; i < chore.callers; ++i) {
      callers.emplace_back([&] {
        const Client own(server.address());
        // All callers set off together every few seconds.
        for (int turn = 0; is_running; ++turn, ++calls) {
          EXPECT_NO_THROW(chore.work(own, turn));
          std::this_thread::sleep_for(6s -
                                      std::chrono::steady_clock::now().time_since_epoch() % 6s);
        }
      });
    }
  }

  std::vector<double> lows;
  for (int minute = 1; minute <= 30; ++minute) {
    std::array<double, 600> samples{};
    for (double& sample : samples) {
      std::this_thread::sleep_for(100ms);
      sample = status_bytes(server.id(), "VmRSS:") / mib;
    }
    std::ranges::sort(samples);
    lows.push_back(samples[60]);
    std::printf("minute %d: %d calls, %.0f to %.0f MiB\n", minute, calls.load(), lows.back(),
                samples.back());
    std::fflush(stdout);
  }
  is_running = false;
  callers.clear();
  std::printf("peak %.0f MiB\n", status_bytes(server.id(), "VmHWM:") / mib);
  EXPECT_LE(status_bytes(server.id(), "VmHWM:"), 400 * mib);
  EXPECT_LT(*std::min_element(lows.end() - 5, lows.end()),
            1.15 * *std::min_element(lows.begin() + 5, lows.begin() + 10));
}

}  // namespace
}  // namespace hitscan::test
