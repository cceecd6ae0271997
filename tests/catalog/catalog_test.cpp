#include "catalog/local_catalog.h"

#include <gmock/gmock.h>

#include <atomic>
#include <cerrno>
#include <future>
#include <latch>
#include <thread>

#include "store/sqlite_store.h"
#include "tests/store/faulty_disk.h"
#include "tests/store/stored_bits.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using Code = Failure::Code;
using testing::ElementsAre;

Edit put(const std::string& id) { return {.put_objects = {{id, Sphere{{0, 0, 0}, 1}}}}; }

template <class Work>
auto in_background(Work work) {
  return std::async(std::launch::async, std::move(work));
}

template <class Work>
std::optional<Code> failure_of(Work work) try {
  work();
  return std::nullopt;
} catch (const Failure& failure) {
  return failure.code();
}

std::vector<std::string> ids_in(const SnapshotPtr& snapshot) {
  std::vector<std::string> ids;
  snapshot->scene.objects().for_each([&](const std::string& id, auto&) { ids.push_back(id); });
  return ids;
}

SceneBits bits_in(const Catalog& catalog) {
  SceneBits bits;
  catalog.scenes().for_each([&](const std::string& name, const SnapshotPtr& snapshot) {
    bits[name] = bits_of(snapshot->revision, snapshot->scene);
  });
  return bits;
}

/// Holds the first thread that passes, until it is opened.
class Gate {
 public:
  void pass() {
    if (is_reached_.exchange(true)) return;
    reached_.count_down();
    opened_.wait();
  }
  void wait_until_reached() { reached_.wait(); }
  void open() { opened_.count_down(); }

 private:
  std::atomic<bool> is_reached_ = false;
  std::latch reached_{1};
  std::latch opened_{1};
};

class StoredCatalog : public testing::Test {
 protected:
  StoredCatalog() { restart(); }

  void restart() {
    catalog.reset();
    catalog.emplace(open_sqlite_store(folder.path()));
  }

  /// The next sync waits at the gate, and then gives `error`.
  void hold_next_sync(int error) {
    disk.fault = [this, error](FaultyDisk::Operation operation) mutable {
      if (operation != FaultyDisk::Operation::sync) return 0;
      gate.pass();
      return std::exchange(error, 0);
    };
  }

  ScratchFolder folder;
  Gate gate;
  FaultyDisk disk;
  std::optional<LocalCatalog> catalog;
};

TEST_F(StoredCatalog, ComesBackAsItWas) {
  for (const char* name : {"a", "b", "c"}) catalog->update(name, put(name));
  catalog->update("a", {.put_meshes = {{"m", repeated_triangle(5)}}});
  catalog->remove("b");
  EXPECT_EQ(failure_of([&] { catalog->update("c", {.put_objects = {{"o", MeshId{"none"}}}}); }),
            Code::failed_precondition);
  const SceneBits before = bits_in(*catalog);
  const Revision revision = catalog->find("a")->revision;
  restart();
  EXPECT_EQ(bits_in(*catalog), before);
  EXPECT_EQ(catalog->update("a", {}, revision), revision + 1);
}

TEST_F(StoredCatalog, NeverRepeatsARevisionThoughTheClockGoesBack) {
  constexpr Revision far_future = 9'000'000'000'000'000;
  catalog.reset();
  commit(*open_sqlite_store(folder.path()), "s", far_future, {});
  restart();
  EXPECT_EQ(catalog->update("s", {}), far_future + 1);
  EXPECT_EQ(catalog->remove("s"), far_future + 2);
  EXPECT_EQ(catalog->update("s", {}), far_future + 3);
  EXPECT_EQ(catalog->remove("s"), far_future + 4);
  restart();
  EXPECT_EQ(catalog->update("s", {}), far_future + 5);
}

TEST_F(StoredCatalog, AQueryDoesNotWaitForASlowEditNorDoesAnotherScene) {
  catalog->update("s", put("a"));
  auto slow = in_background(
      [&] { return catalog->update("s", put("b"), std::nullopt, [&] { gate.pass(); }); });
  gate.wait_until_reached();
  EXPECT_THAT(ids_in(catalog->find("s")), ElementsAre("a"));
  catalog->update("other", put("c"));
  const CancellationCheck give_up = [] { throw Failure(Code::cancelled, "gone"); };
  EXPECT_EQ(failure_of([&] { catalog->remove("s", std::nullopt, give_up); }), Code::cancelled);
  gate.open();
  slow.get();
  EXPECT_THAT(ids_in(catalog->find("s")), ElementsAre("a", "b"));
}

TEST_F(StoredCatalog, AQueryNeitherWaitsForACommitNorSeesItBeforeItsSync) {
  catalog->update("s", put("a"));
  hold_next_sync(0);
  auto edit = in_background([&] { return catalog->update("s", put("b")); });
  gate.wait_until_reached();
  EXPECT_THAT(ids_in(catalog->find("s")), ElementsAre("a"));
  EXPECT_EQ(edit.wait_for(std::chrono::seconds(0)), std::future_status::timeout);
  gate.open();
  const Revision revision = edit.get();
  EXPECT_THAT(ids_in(catalog->find("s", revision)), ElementsAre("a", "b"));
}

TEST_F(StoredCatalog, AnEditThatBuiltOnARefusedOneIsMadeAgainWithoutIt) {
  const Revision first = catalog->update("s", put("a"));
  hold_next_sync(EIO);
  auto refused = in_background([&] { return catalog->update("s", put("b")); });
  gate.wait_until_reached();
  Gate building;
  building.open();
  auto next = in_background(
      [&] { return catalog->update("s", put("c"), std::nullopt, [&] { building.pass(); }); });
  building.wait_until_reached();
  gate.open();
  EXPECT_EQ(failure_of([&] { refused.get(); }), Code::unavailable);
  EXPECT_EQ(next.get(), first + 1);
  EXPECT_THAT(ids_in(catalog->find("s")), ElementsAre("a", "c"));
  EXPECT_EQ(bits_after_crash(folder.path()), bits_in(*catalog));
}

TEST_F(StoredCatalog, EditsOfOneSceneShareSyncs) {
  int syncs = 0;
  disk.fault = [&](FaultyDisk::Operation operation) {
    if (operation != FaultyDisk::Operation::sync) return 0;
    ++syncs;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return 0;
  };
  {
    std::array<std::jthread, 16> writers;
    for (std::jthread& writer : writers) {
      writer = std::jthread([&] {
        for (int i = 0; i < 10; ++i) catalog->update("s", put("a"));
      });
    }
  }
  disk.fault = nullptr;
  EXPECT_LT(syncs, 160);
}

/// Sets four objects to one count.
Edit count_up_to(std::uint64_t count) {
  Edit edit;
  for (const char* id : {"a", "b", "c", "d"}) {
    edit.put_objects.push_back({id, Sphere{{count, 0, 0}, 1}, {}, count});
  }
  return edit;
}

TEST_F(StoredCatalog, ReadersSeeOnlyWholeRevisionsWhileWritersRaceOnAFailingDisk) {
  const std::array<std::string, 2> names{"s", "t"};
  std::array<Revision, 2> first{};
  for (const int i : {0, 1}) first[i] = catalog->update(names[i], count_up_to(0));
  disk.fault = [random = Random(3)](FaultyDisk::Operation /*operation*/) mutable {
    return random.one_in(60) ? random.one_of({EIO, ENOSPC}) : 0;
  };

  const auto read = [&](const std::stop_token& stop, int i) {
    for (Revision seen = 0; !stop.stop_requested(); std::this_thread::yield()) {
      const SnapshotPtr snapshot = catalog->find(names[i], seen);
      seen = snapshot->revision;
      ASSERT_EQ(bits_of(seen, snapshot->scene),
                bits_of(seen, Scene().edited(count_up_to(seen - first[i]))));
    }
  };
  std::array<std::atomic<Revision>, 2> acknowledged{};
  std::atomic<int> disk_failures = 0;
  const auto write = [&](int i) {
    for (int attempt = 0; attempt < 150; ++attempt) {
      const Revision seen = catalog->find(names[i])->revision;
      const std::optional<Code> failure =
          failure_of([&] { catalog->update(names[i], count_up_to(seen - first[i] + 1), seen); });
      if (!failure) {
        ++acknowledged[i];
      } else if (failure == Code::aborted) {
        EXPECT_GT(catalog->find(names[i])->revision, seen);
      } else {
        ++disk_failures;
      }
    }
  };
  // These build on one another before they are committed.
  std::atomic<std::size_t> added = 0;
  const auto add = [&](int writer) {
    for (int i = 0; i < 100; ++i) {
      added += !failure_of([&] { catalog->update("u", put(std::to_string(100 * writer + i))); });
    }
  };
  {
    const std::array readers{std::jthread(read, 0), std::jthread(read, 1)};
    std::vector<std::jthread> writers;
    for (int i = 0; i < 4; ++i) {
      writers.emplace_back(write, i % 2);
      writers.emplace_back(add, i);
    }
  }
  disk.fault = nullptr;

  EXPECT_GT(disk_failures + (400 - added), 0U);  // Which writers the faults hit is chance.
  for (const int i : {0, 1}) {
    EXPECT_GT(acknowledged[i], 0U);
    EXPECT_EQ(catalog->find(names[i])->revision, first[i] + acknowledged[i]);
  }
  EXPECT_EQ(catalog->find("u")->scene.objects().size(), added);
  const SceneBits before = bits_in(*catalog);
  restart();
  EXPECT_EQ(bits_in(*catalog), before);
}

TEST(CatalogEdit, ThatIsRefusedNamesItsField) {
  LocalCatalog catalog(nullptr);
  catalog.update("s", {.put_meshes = {{"m", std::make_shared<Mesh>(MeshArrays())}},
                       .put_objects = {{"b", MeshId{"m"}}}});
  const auto expect_refusal = [&](const Edit& edit, const PartialEdit& partial, const char* text) {
    EXPECT_THAT([&] { catalog.update("s", edit, std::nullopt, never_cancelled, partial); },
                testing::ThrowsMessage<Failure>(testing::HasSubstr(text)));
  };
  expect_refusal({.delete_meshes = {"m"}}, {}, R"(has "m", which object "b" still places)");
  expect_refusal({.put_objects = {{"c", MeshId{"x"}}}}, {}, "edit.put_objects[0].mesh_id");
  expect_refusal({}, {.set_transforms = {{"x", {}}}}, R"(edit.set_transforms.ids[0] is "x")");
  expect_refusal({}, {.change_objects = {{{"b"}}, {{"x"}}}}, R"(objects[1].objects.ids has "x")");
  const Affine far{.translation = Vec3(1e30)};
  expect_refusal({}, {.change_objects = {{{"b"}, {}, far}, {{"b"}, {}, far}}}, "[1].move_by takes");
}

}  // namespace
}  // namespace hitscan::test
