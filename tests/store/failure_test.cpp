#include <gmock/gmock.h>
#include <sched.h>
#include <sqlite3.h>
#include <sys/mount.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>

#include "store/sqlite_store.h"
#include "tests/store/faulty_disk.h"
#include "tests/store/folder_bytes.h"
#include "tests/store/stored_bits.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using testing::HasSubstr;
using Operation = FaultyDisk::Operation;

Edit sample(double radius) {
  return {.put_meshes = {{"m", repeated_triangle(700)}},
          .put_objects = {{"a", Sphere{{0, 0, 0}, radius}}, {"b", MeshId{"m"}}}};
}

struct Fault {
  const char* name;
  Operation operation;
  int error;
  Failure::Code code;
  const char* cause;
};

class DiskFailure : public testing::TestWithParam<Fault> {
 protected:
  /// Fails `count` of a commit's operations, after letting `skipped` pass. Returns false if the
  /// commit has no more than those.
  static bool is_refused_cleanly(int skipped, int count, bool is_log_empty) {
    const ScratchFolder folder;
    FaultyDisk disk;
    auto store = open_sqlite_store(folder.path());
    commit(*store, "s", 1, sample(1));
    if (is_log_empty) {
      store.reset();
      store = open_sqlite_store(folder.path());
    }
    SceneBits expected = bits_of(*store);

    disk.fault = [&, seen = 0](Operation operation) mutable {
      if (operation != GetParam().operation) return 0;
      ++seen;
      return seen > skipped && seen <= skipped + count ? GetParam().error : 0;
    };
    const Edit edit = sample(2);
    try {
      store->commit(std::array{Change{"s", 2, &edit}, Change{"t", 9, &edit}});
      disk.fault = nullptr;
      return false;
    } catch (const Failure& failure) {
      EXPECT_EQ(failure.code(), GetParam().code);
      EXPECT_THAT(failure.what(), HasSubstr(GetParam().cause));
      const bool stays_unsynced = GetParam().operation == Operation::sync && count > 1;
      EXPECT_EQ(testing::Value(failure.what(), HasSubstr("may yet appear")), stays_unsynced);
    }
    EXPECT_EQ(bits_of(*store), expected);
    disk.fault = nullptr;
    EXPECT_EQ(bits_after_crash(folder.path()), expected);

    commit(*store, "s", 2, sample(3));
    expected["s"] = bits_of(2, Scene().edited(sample(3)));
    EXPECT_EQ(bits_after_crash(folder.path()), expected);
    return true;
  }
};

TEST_P(DiskFailure, AtAnyStepOfACommitLeavesNoTraceAndTheNextWorks) {
  int refusals = 0;
  for (const bool is_log_empty : {false, true}) {
    for (const int count : {1, 1000}) {
      int skipped = 0;
      while (is_refused_cleanly(skipped, count, is_log_empty)) {
        ASSERT_FALSE(HasFailure()) << skipped << ' ' << count << ' ' << is_log_empty;
        ++skipped;
      }
      EXPECT_GT(skipped, 0);
      refusals += skipped;
    }
  }
  RecordProperty("refusals", refusals);
}

constexpr auto no_room = Failure::Code::resource_exhausted;
constexpr auto unavailable = Failure::Code::unavailable;

INSTANTIATE_TEST_SUITE_P(
    , DiskFailure,
    testing::Values(Fault{"Full", Operation::write, ENOSPC, no_room, "disk is full"},
                    Fault{"Quota", Operation::write, EDQUOT, no_room, "quota exceeded"},
                    Fault{"FullAtSync", Operation::sync, ENOSPC, no_room, "No space left"},
                    Fault{"Write", Operation::write, EIO, unavailable, "write: Input/output"},
                    Fault{"Sync", Operation::sync, EIO, unavailable, "sync: Input/output"}),
    [](const auto& test) { return test.param.name; });

TEST(FullDisk, GetsBackTheRoomThatARefusedUploadTook) {
  const ScratchFolder folder;
  FaultyDisk disk;
  const auto store = open_sqlite_store(folder.path());
  commit(*store, "s", 1, sample(1));
  const auto log_size = [&] { return file_size(folder.path() / "scenes.db-wal"); };
  disk.fault = [&, has_filled = false](Operation /*operation*/) mutable {
    return log_size() > 3'000'000 && !std::exchange(has_filled, true) ? ENOSPC : 0;
  };
  EXPECT_THROW(commit(*store, "s", 2, {.put_meshes = {{"m", repeated_triangle(600'000)}}}),
               Failure);
  disk.fault = nullptr;
  EXPECT_EQ(log_size(), 0U);
  EXPECT_EQ(bits_of(*store).at("s"), bits_of(1, Scene().edited(sample(1))));
}

TEST(FullDisk, LetsASceneBeDeletedToMakeRoom) {
  const ScratchFolder folder;
  if (unshare(CLONE_NEWNS) != 0 ||
      mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
      mount("none", folder.path().c_str(), "tmpfs", 0, "size=48m") != 0) {
    GTEST_SKIP() << "a small disk needs the right to mount one";
  }
  {
    const auto store = open_sqlite_store(folder.path());
    Edit balls;
    for (int i = 0; i < 2000; ++i) {
      balls.put_objects.push_back(
          {.id = "", .shape = Sphere{}, .metadata = {{"k", std::string(900, 'v')}}});
    }
    Revision revision = 0;
    const auto add = [&](const char* scene) {
      for (int i = 0; Object & ball : balls.put_objects)
        ball.id = std::to_string(revision * 2000 + i++);
      commit(*store, scene, ++revision, balls);
    };
    // The scene outgrows the log's reserve, and another program takes the last of the disk.
    EXPECT_THROW(while (revision < 100) add("large"), Failure);
    EXPECT_GT(revision, 10);
    std::ofstream(folder.path() / "other") << std::string(48 << 20, 'x');
    EXPECT_EQ(space(folder.path()).available, 0);

    store->commit(std::array{Change{"large", ++revision}});
    for (int i = 0; i < 10; ++i) add("next");
    EXPECT_THAT(store->list().scenes, testing::ElementsAre("next"));
  }
  EXPECT_EQ(open_sqlite_store(folder.path())->load("next").contents.put_objects.size(), 20'000);
  umount(folder.path().c_str());
}

TEST(OpenStore, WhoseFileIsRemovedOrReplacedRefusesEditsUntilItIsBack) {
  for (const char* name : {"scenes.db", "scenes.db-wal"}) {
    const ScratchFolder folder;
    const auto store = open_sqlite_store(folder.path());
    commit(*store, "s", 1, sample(1));
    const auto is_refused = testing::ThrowsMessage<Failure>(
        HasSubstr(std::string(name) + " has been removed or replaced"));
    const auto edit = [&] { commit(*store, "s", 2, sample(2)); };

    const std::filesystem::path file = folder.path() / name;
    const std::filesystem::path aside = folder.path() / "aside";
    rename(file, aside);
    EXPECT_THAT(edit, is_refused);
    copy(aside, file);
    EXPECT_THAT(edit, is_refused);
    rename(aside, file);
    edit();
    EXPECT_EQ(bits_after_crash(folder.path()).at("s"), bits_of(2, Scene().edited(sample(2))));
  }
}

class BadStore : public testing::Test {
 protected:
  BadStore() {
    const auto store = open_sqlite_store(folder.path());
    commit(*store, "s", 1, sample(1));
    commit(*store, "t", 2, sample(2));
    sound = bits_of(*store);
    std::filesystem::copy(folder.path(), crashed.path());
  }

  void execute(const std::string& sql) const {
    sqlite3* database = nullptr;
    sqlite3_open((folder.path() / "scenes.db").c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK) << sql;
    sqlite3_close(database);
  }

  /// Why the store does not open, in which case no byte may change. If it opens it must be sound.
  [[nodiscard]] std::string complaint_about(const ScratchFolder& data) const {
    const auto before = bytes_in(data);
    try {
      EXPECT_EQ(bits_of(*open_sqlite_store(data.path())), sound);
      return "";
    } catch (const std::runtime_error& error) {
      EXPECT_EQ(bytes_in(data), before) << error.what();
      EXPECT_THAT(error.what(), HasSubstr(data.path().string()));
      return error.what();
    }
  }

  ScratchFolder folder;
  /// The same store, with its commits still in the log.
  ScratchFolder crashed;
  SceneBits sound;
};

TEST_F(BadStore, WithARecordMissingOrChangedIsRefused) {
  const std::string bytes = folder.read("scenes.db");
  for (const char* sql :
       {"DELETE FROM records WHERE kind = 0", "DELETE FROM records WHERE kind = 1 AND id = x'74'",
        "DELETE FROM records WHERE kind = 2 AND owner = 2", "DELETE FROM records WHERE id = x'61'",
        "UPDATE records SET id = x'63' WHERE id = x'61'", "UPDATE records SET body = x''",
        "UPDATE records SET owner = 7 WHERE owner = 1", "DROP TABLE records"}) {
    folder.write("scenes.db", bytes);
    execute(sql);
    EXPECT_THAT(complaint_about(folder), HasSubstr("is damaged")) << sql;
  }
}

TEST_F(BadStore, WithARecordFromAnEarlierRevisionIsRefused) {
  execute("CREATE TABLE old AS SELECT * FROM records WHERE id = x'61'");
  commit(*open_sqlite_store(folder.path()), "s", 2, sample(5));
  execute("REPLACE INTO records SELECT * FROM old");
  EXPECT_THAT(complaint_about(folder),
              HasSubstr("scene \"s\", a record is missing or out of date"));
}

TEST_F(BadStore, WithAnyBitFlippedIsRefusedOrUnharmed) {
  Random random(2);
  int refusals = 0;
  for (int round = 0; round < 300; ++round) {
    const bool is_in_log = random.one_in(3);
    const ScratchFolder copy;
    std::filesystem::copy((is_in_log ? crashed : folder).path(), copy.path());
    const char* const name = is_in_log ? "scenes.db-wal" : "scenes.db";
    std::string bytes = copy.read(name);
    const int at = random.integer(0, random.one_in(4) ? 110 : static_cast<int>(bytes.size()) - 1);
    bytes[at] = static_cast<char>(bytes[at] ^ (1 << random.integer(0, 7)));
    copy.write(name, bytes);
    refusals += complaint_about(copy).empty() ? 0 : 1;
    ASSERT_FALSE(HasFailure()) << name << " at " << at;
  }
  EXPECT_GT(refusals, 100);
}

TEST_F(BadStore, CutShortIsRefused) {
  const std::string bytes = folder.read("scenes.db");
  for (const std::size_t size : {bytes.size() - 4096, std::size_t{4096}, std::size_t{0}}) {
    folder.write("scenes.db", bytes.substr(0, size));
    EXPECT_THAT(complaint_about(folder), HasSubstr("is damaged")) << size;
  }
  crashed.write("scenes.db", "");
  EXPECT_THAT(complaint_about(crashed), HasSubstr("scenes.db is empty"));
}

TEST_F(BadStore, WithAFileMissingIsRefused) {
  std::filesystem::remove(folder.path() / "scenes.db");
  EXPECT_THAT(complaint_about(folder), HasSubstr("scenes.db is missing"));
  std::filesystem::remove(crashed.path() / "scenes.db-wal");
  EXPECT_THAT(complaint_about(crashed), HasSubstr("only 0 of its 2 commits"));
}

TEST_F(BadStore, OfAnotherProgramIsRefused) {
  execute("PRAGMA application_id = 0");
  EXPECT_THAT(complaint_about(folder), HasSubstr("is not a Hitscan store"));
  folder.write("scenes.db", "A shopping list\n");
  EXPECT_THAT(complaint_about(folder), HasSubstr("is not a Hitscan store"));
}

TEST_F(BadStore, OfANewerFormatIsRefused) {
  execute("PRAGMA user_version = 1000; DROP TABLE records");
  EXPECT_THAT(complaint_about(folder), HasSubstr("has format 1000"));
}

TEST_F(BadStore, InUseIsRefusedUntilItIsReleased) {
  auto holder = open_sqlite_store(folder.path());
  EXPECT_THAT(complaint_about(folder), HasSubstr("another server is using it"));
  holder.reset();
  EXPECT_EQ(complaint_about(folder), "");
}

}  // namespace
}  // namespace hitscan::test
