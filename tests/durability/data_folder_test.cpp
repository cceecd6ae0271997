#include <gmock/gmock.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "hitscan/client.h"
#include "tests/integration/server_process.h"
#include "tests/store/folder_bytes.h"

namespace hitscan::test {
namespace {

using testing::HasSubstr;

std::uint64_t add_sphere(const Client& client, const std::string& scene, const std::string& id) {
  v1::UpdateSceneRequest request;
  request.set_scene(scene);
  v1::Object& object = *request.mutable_edit()->add_put_objects();
  object.set_id(id);
  object.mutable_sphere()->set_radius(1);
  return client.update_scene(request).revision();
}

v1::SceneInfo info_of(const ServerProcess& server, const std::string& scene) {
  v1::GetSceneRequest request;
  request.set_scene(scene);
  return Client(server.address()).get_scene(request).scene();
}

void stop(ServerProcess& server) {
  server.signal(SIGTERM);
  EXPECT_EQ(server.wait().status, 0);
}

TEST(DataFolder, GetsTheDemoSceneOnlyIfItHasNone) {
  const ScratchFolder folder;
  ServerProcess first({"--demo", "--data", folder.path()});
  add_sphere(Client(first.address()), "demo", "mine");
  const v1::SceneInfo before = info_of(first, "demo");
  EXPECT_GT(before.mesh_count(), 0U);
  stop(first);
  const ServerProcess second({"--demo", "--data", folder.path()});
  EXPECT_EQ(info_of(second, "demo").DebugString(), before.DebugString());
}

void expect_refusal(const ScratchFolder& folder, const std::string& cause) {
  const auto before = bytes_in(folder);
  const Outcome outcome =
      run({{server_program(), "--listen=127.0.0.1:0", "--demo", "--data", folder.path()}});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(cause));
  EXPECT_EQ(bytes_in(folder), before) << cause;
}

TEST(DataFolder, ThatCannotBeUsedEndsTheServerAndIsLeftUntouched) {
  const ScratchFolder folder;
  ServerProcess holder({"--demo", "--data", folder.path()});
  expect_refusal(folder, "another server is using it");
  stop(holder);

  const std::string file = folder.path() / "scenes.db";
  ASSERT_EQ(run({{"sqlite3", file, "DELETE FROM records WHERE kind = 2"}}).status, 0);
  expect_refusal(folder, "is damaged: in scene \"demo\"");
  ASSERT_EQ(run({{"sqlite3", file, "PRAGMA user_version = 1000"}}).status, 0);
  expect_refusal(folder, "use a newer Hitscan");
  folder.write("scenes.db", std::string(5000, 'x'));
  expect_refusal(folder, "is not a Hitscan store");
}

TEST(DataFolder, CanBeBackedUpDuringEditsAndRestored) {
  const ScratchFolder folder;
  const ServerProcess server({"--demo", "--data", folder.path()});
  const Client client(server.address());
  const std::uint64_t first = add_sphere(client, "s", "first");
  std::atomic<std::uint64_t> acknowledged = first;
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      acknowledged = add_sphere(client, "s", std::to_string(acknowledged));
    }
  });

  for (int round = 0; round < 3; ++round) {
    const ScratchFolder backup;
    const std::uint64_t before_backup = acknowledged;
    const Outcome copied = run({{"sqlite3", "-cmd", ".timeout 5000", folder.path() / "scenes.db",
                                 "VACUUM INTO '" + (backup.path() / "scenes.db").string() + "'"}});
    ASSERT_EQ(copied.status, 0) << copied.err;

    const ServerProcess restored({"--data", backup.path()});
    const v1::SceneInfo info = info_of(restored, "s");
    EXPECT_GE(info.revision(), before_backup);
    EXPECT_EQ(info.object_count(), info.revision() - first + 1);
    EXPECT_EQ(info_of(restored, "demo").DebugString(), info_of(server, "demo").DebugString());
    EXPECT_EQ(add_sphere(Client(restored.address()), "s", "last"), info.revision() + 1);
  }
}

}  // namespace
}  // namespace hitscan::test
