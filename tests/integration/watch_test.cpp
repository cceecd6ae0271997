#include <csignal>
#include <deque>
#include <fstream>
#include <thread>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"
#include "tests/support/process_memory.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using namespace std::chrono_literals;

class Watch : public Served {
 protected:
  Watch()
      : Served({memory_is_measurable ? "--max-memory=512M" : "--max-memory=8G",
                "--max-query-time=1"}) {}

  /// The first message of a watch, without its revision and token.
  v1::WatchSceneResponse first_of(const std::string& request) {
    std::stop_source stop;
    v1::WatchSceneResponse first;
    const auto keep = [&](const v1::WatchSceneResponse& changes) {
      first = changes;
      stop.request_stop();
    };
    client.watch_scene(Text(request), keep, stop.get_token());
    token = "resume_token: '" + first.resume_token() + "'";
    first.clear_revision();
    first.clear_resume_token();
    return first;
  }

  /// In ticks of the kernel's clock, which has 100 a second.
  long server_processor_time() const {
    std::ifstream stat("/proc/" + std::to_string(server.id()) + "/stat");
    const std::vector<std::string> fields(std::istream_iterator<std::string>(stat), {});
    return std::stol(fields.at(13)) + std::stol(fields.at(14));
  }

  std::string token;
};

TEST_F(Watch, NamesEachIdOnceWithWhatBecameOfIt) {
  const std::uint64_t start = edit(R"(put_meshes {id: "m" positions: [0,0,0, 1,0,0, 0,1,0]}
      put_objects {id: "a" mesh_id: "m"} put_objects {id: "b" sphere {} groups: "g"})");
  expect_message(first_of(""), "");
  edit(R"(put_objects {id: "c" sphere {}} delete_groups: "g" options {up {z: 1}})");
  edit(R"(delete_objects: "c" put_objects {id: "b" sphere {}})");
  edit(R"(set_positions {mesh_id: "m" positions: [0,0,0, 2,0,0, 0,2,0]})");
  expect_message(
      first_of("after_revision: " + std::to_string(start)),
      R"(changed_objects: "b" deleted_objects: "c" changed_meshes: "m" changed_options: true)");
  edit(R"(delete_objects: "a" delete_orphaned_meshes: true)");
  expect_message(first_of(token), R"(deleted_objects: "a" deleted_meshes: "m")");
  edit("clear: true");
  expect_message(first_of(token), "reset: true");
  client.delete_scene({});
  expect_message(first_of(token), "scene_deleted: true");
  EXPECT_TRUE(fails_with(grpc::NOT_FOUND, "default", [&] { first_of(""); }));
  edit("");
  expect_message(first_of(token), "reset: true");
  expect_message(first_of("after_revision: 99999999999999999"), "reset: true");
}

TEST_F(Watch, ResetsAWatcherWhoseChangesWouldNotFitInAMessage) {
  edit("");
  first_of("");
  for (int batch = 0; batch < 5; ++batch) {
    v1::UpdateSceneRequest request;
    for (int i = 0; i < 1000; ++i) {
      *request.mutable_edit()->add_put_objects() =
          Text("sphere {} id: '" + std::string(1000, 'x') + std::to_string(1000 * batch + i) + "'");
    }
    client.update_scene(request);
  }
  expect_message(first_of(token), "reset: true");
}

TEST_F(Watch, AThousandIdleWatchersCostLittleAndKeepNoCallOut) {
  edit("put_objects {id: 'ball' sphere {radius: 1}}");
  const double memory_before = resident_bytes(server.id());
  std::deque<RawStream> watchers;
  for (int i = 0; i < 1000; ++i) {
    RawStream& watcher =
        watchers.emplace_back(server.address(), "/hitscan.v1.SceneService/WatchScene");
    watcher.write(v1::WatchSceneRequest());
    ASSERT_TRUE(watcher.read());
  }
  if (memory_is_measurable) {
    EXPECT_LT(resident_bytes(server.id()) - memory_before, 100 * mib);
  }
  const long time_before = server_processor_time();
  std::this_thread::sleep_for(1500ms);
  EXPECT_LE(server_processor_time() - time_before, 5);

  EXPECT_EQ(client.cast_rays(Text("rays: [0,0,5, 0,0,-1]")).hits().distances(0), 4);
  edit("delete_objects: 'ball'");
  for (RawStream& watcher : watchers)
    ASSERT_THAT(watcher.read().value(), testing::HasSubstr("ball"));

  server.signal(SIGTERM);
  EXPECT_EQ(server.wait().status, 0);
}

TEST_F(Watch, KeptRevisionsCountAgainstTheMemoryLimit) {
  if (!memory_is_measurable) GTEST_SKIP() << "a sanitizer's memory counts toward the limit";
  v1::UpdateSceneRequest request = Text("edit {put_meshes {id: 'm' topology: TOPOLOGY_POINTS}}");
  Random random(1);
  for (int i = 0; i < 600'000; ++i)
    request.mutable_edit()->mutable_put_meshes(0)->add_positions(random.real(0, 1));
  const auto put_often = [&] {
    for (int i = 0; i < 100; ++i) client.update_scene(request);
  };
  edit("options {keep_revisions: 100}");
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "memory", put_often));
  edit("options {keep_revisions: 1}");
  client.update_scene(request);
}

}  // namespace
}  // namespace hitscan::test
