// HITSCAN_KILLS sets how often the server is killed.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <map>
#include <thread>

#include "hitscan/client.h"
#include "tests/integration/server_process.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

/// Each object's id, with the number of the step that put it.
using Steps = std::map<std::string, std::uint64_t>;

Steps steps_in(const Client& client, const std::string& scene) try {
  v1::ListObjectsRequest request;
  request.set_scene(scene);
  Steps steps;
  const v1::ListObjectsResponse response = client.list_objects(request);
  for (const v1::Object& object : response.objects()) {
    steps[object.id()] = std::stoull(object.metadata().at("step"));
  }
  return steps;
} catch (const RpcError& error) {
  if (error.code() != grpc::NOT_FOUND) throw;
  return {};
}

/// Takes numbered steps, one at a time, on objects that are its own. Each changes several, so that
/// half a step is neither the state before it nor the one after.
class Writer {
 public:
  enum class Job : std::uint8_t { move, upload, delete_and_create };

  Writer(Job job, std::string scene, char letter)
      : job_(job), scene_(std::move(scene)), letter_(letter) {}

  void write_until_killed(const Client& client) try {
    while (true) {
      take_step(client, done_ + 1);
      ++done_;
      ++acknowledged;
    }
  } catch (const RpcError& error) {
    EXPECT_EQ(error.code(), grpc::UNAVAILABLE) << error.what();
  }

  /// The step that was under way may be there or not.
  void check(const Client& client) {
    Steps found = steps_in(client, scene_);
    std::erase_if(found, [&](const auto& object) { return object.first.front() != letter_; });
    if (found == steps_after(done_ + 1)) {
      ++done_;
      ++kept_unacknowledged;
    }
    ASSERT_EQ(found, steps_after(done_)) << "writer " << letter_;
    if (job_ == Job::upload && done_ > 0) check_mesh(client);
    if (found.empty()) return;
    v1::GetSceneRequest request;
    request.set_scene(scene_);
    ASSERT_GE(client.get_scene(request).scene().revision(), revision_);
  }

  std::uint64_t acknowledged = 0;
  std::uint64_t kept_unacknowledged = 0;

 private:
  /// Up to 3 MB in the store: many parts, and often enough to start a checkpoint.
  static int triangles_at(std::uint64_t step) { return Random(step).integer(1, 40'000); }

  [[nodiscard]] Steps steps_after(std::uint64_t step) const {
    Steps steps;
    if (step == 0 || (job_ == Job::delete_and_create && step % 3 == 0)) return steps;
    for (std::uint64_t i = step; i < step + 20; ++i) steps[letter_ + std::to_string(i)] = step;
    return steps;
  }

  void take_step(const Client& client, std::uint64_t step) {
    if (steps_after(step).empty()) {
      v1::DeleteSceneRequest request;
      request.set_scene(scene_);
      client.delete_scene(request);
      return;
    }
    const Steps steps = steps_after(step);
    v1::SceneEdit edit;
    edit.add_delete_objects(letter_ + std::to_string(step - 1));
    for (const auto& entry : steps) {
      v1::Object& object = *edit.add_put_objects();
      object.set_id(entry.first);
      (*object.mutable_metadata())["step"] = std::to_string(step);
      object.mutable_sphere()->set_radius(0.25);
    }
    const std::uint64_t revision =
        job_ == Job::upload ? upload(client, edit, step) : update(client, edit);
    EXPECT_GT(revision, std::exchange(revision_, revision));
  }

  [[nodiscard]] std::uint64_t update(const Client& client, const v1::SceneEdit& edit) const {
    v1::UpdateSceneRequest request;
    request.set_scene(scene_);
    *request.mutable_edit() = edit;
    return client.update_scene(request).revision();
  }

  /// With a row of triangles along x, at the height z = step.
  [[nodiscard]] std::uint64_t upload(const Client& client, const v1::SceneEdit& edit,
                                     std::uint64_t step) const {
    v1::UploadSceneRequest request;
    request.set_scene(scene_);
    *request.mutable_edit() = edit;
    request.mutable_edit()->mutable_put_objects(0)->set_mesh_id("row");
    v1::Mesh& mesh = *request.mutable_edit()->add_put_meshes();
    mesh.set_id("row");
    const auto z = static_cast<double>(step);
    for (int i = 0, count = triangles_at(step); i < count; ++i) {
      const double x = i;
      const std::array corners{x, 0.0, z, x + 1, 0.0, z, x, 1.0, z};
      mesh.mutable_positions()->Add(corners.begin(), corners.end());
    }
    return client.upload_scene(request).revision();
  }

  /// Casts a ray at each triangle, and one just past the last.
  void check_mesh(const Client& client) const {
    const int count = triangles_at(done_);
    v1::CastRaysRequest request;
    request.set_scene(scene_);
    for (int i = 0; i <= count; ++i) {
      const std::array ray{i + 0.25, 0.5, 0.0, 0.0, 0.0, 1.0};
      request.mutable_rays()->Add(ray.begin(), ray.end());
    }
    const v1::CastRaysResponse response = client.cast_rays(request);
    ASSERT_EQ(std::ranges::count(response.hits().distances(), static_cast<double>(done_)), count);
  }

  Job job_;
  std::string scene_;
  char letter_;
  std::uint64_t done_ = 0;
  /// The last that was acknowledged.
  std::uint64_t revision_ = 0;
};

TEST(KilledServer, KeepsEveryAcknowledgedEditAndNoHalfEdit) {
  const char* const wanted = std::getenv("HITSCAN_KILLS");
  const int kills = wanted != nullptr ? std::stoi(wanted) : 15;
  const ScratchFolder folder;
  Random random(1);
  using Job = Writer::Job;
  std::array writers{Writer(Job::move, "shared", 'a'), Writer(Job::move, "shared", 'b'),
                     Writer(Job::move, "shared", 'c'), Writer(Job::upload, "mesh", 'd'),
                     Writer(Job::delete_and_create, "brief", 'e')};
  const auto pause = [&](int most_ms) {
    std::this_thread::sleep_for(std::chrono::microseconds(random.integer(0, 1000 * most_ms)));
  };

  for (int kill = 0;; ++kill) {
    if (kill == 0 || random.one_in(5)) {
      // Besides those that are counted: a kill while the store is made, or recovered.
      const Process starting({{server_program(), "--listen=127.0.0.1:0", "--data", folder.path()}});
      pause(50);
    }
    ServerProcess server({"--data", folder.path()});
    const Client client(server.address());
    for (Writer& writer : writers) ASSERT_NO_FATAL_FAILURE(writer.check(client)) << "kill " << kill;
    if (kill == kills) break;

    std::vector<std::jthread> threads;
    threads.reserve(writers.size());
    for (Writer& writer : writers) threads.emplace_back([&] { writer.write_until_killed(client); });
    pause(150);
    server.signal(SIGKILL);
    EXPECT_EQ(server.wait().status, 128 + SIGKILL);
  }

  for (const Writer& writer : writers) {
    std::cout << writer.acknowledged << " acknowledged, and " << writer.kept_unacknowledged
              << " kept without\n";
  }
  EXPECT_GT(writers.front().acknowledged, 0U);
}

}  // namespace
}  // namespace hitscan::test
