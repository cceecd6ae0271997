#include <gmock/gmock.h>

#include <limits>

#include "store/sqlite_store.h"
#include "tests/store/faulty_disk.h"
#include "tests/store/stored_bits.h"
#include "tests/store/test_database.h"
#include "tests/support/process.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using namespace std::string_literals;

MeshPtr mesh(MeshArrays arrays) { return std::make_shared<const Mesh>(std::move(arrays)); }

/// With the next, every shape and field of format 1. The store in format-1/ holds these, so they
/// never change.
Edit contents_of_format_1() {
  constexpr double least = std::numeric_limits<double>::denorm_min();
  Affine signed_identity;
  signed_identity.translation.y = -0.0;
  return {
      .put_meshes = {{"empty", mesh({})},
                     {"soup", mesh({{-0.0, least, 0.1, 1e30, 0, 0, 0, 1, 0}, {}, {}})},
                     {"quad\0é"s, mesh({{0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, {3, 2, 1, 0}, {4}})},
                     {"two parts", repeated_triangle(21'846)}},
      .put_objects = {{"a", Sphere{{-0.0, least, 0.1}, -0.0}, signed_identity},
                      {"a\0"s, Box{{-1e30, -2, -3}, {4, 5, 6}}, {}, 0, true},
                      {"a\0b"s, Cylinder{{1, 2, 3}, {4, 5, 6}, 1.0 / 3}, {}, ~std::uint64_t{0}},
                      {"零件 🔩",
                       MeshId{"quad\0é"s},
                       {{1, 2, 3, 4, 5, 6, 7, 8, 10}, {11, 12, 13}},
                       6,
                       false,
                       {{"", "no key"}, {"no value", ""}, {"k\0"s, "\0ü"s}}}}};
}

Edit thin_contents_of_format_1() {
  return {.put_meshes = {{"cloud", mesh({{1, 2, 3}, {}, {}, Topology::points, {0.1, 0.2}})},
                         {"wire", mesh({{0, 0, 0, 1, 1, 1}, {1, 0}, {}, Topology::lines})}},
          .put_objects = {{.id = "a", .shape = MeshId{"wire"}, .groups = {"z", "é"}}}};
}

TEST(StoreFormat, AStoreOfFormat1Opens) {
  const ScratchFolder folder;
  std::filesystem::copy(HITSCAN_OLD_STORES "/format-1", folder.path());
  const auto store = open_sqlite_store(folder.path());
  SceneBits expected{
      {"all\0✓"s, bits_of(1'800'000'000'000'000, Scene().edited(contents_of_format_1()))},
      {"empty", bits_of(7, {})},
      {"thin", bits_of(4'000'000'000'000'001, Scene().edited(thin_contents_of_format_1()))}};
  EXPECT_EQ(bits_of(*store), expected);
  EXPECT_EQ(store->list().highest_revision, 4'000'000'000'000'001U);

  commit(*store, "all\0✓"s, 1'800'000'000'000'001, {.delete_meshes = {"two parts"}});
  expected["all\0✓"s] =
      bits_of(1'800'000'000'000'001,
              Scene().edited(contents_of_format_1()).edited({.delete_meshes = {"two parts"}}));
  EXPECT_EQ(bits_after_crash(folder.path()), expected);
  EXPECT_EQ(run({{"sqlite3", folder.path() / "scenes.db", "PRAGMA user_version"}}).out, "2\n");
}

TEST(StoreFormat, ADatabaseOfFormat1Opens) {
  const TestDatabase database;
  database.sql("\\i '" HITSCAN_OLD_STORES "/postgres-format-1.sql'");
  const auto store = database.open();
  const Scene all = Scene().edited(contents_of_format_1()).edited({.delete_meshes = {"two parts"}});
  SceneBits expected{{"all\0✓"s, bits_of(1'800'000'000'000'001, all)},
                     {"thin", bits_of(7, Scene().edited(thin_contents_of_format_1()))}};
  EXPECT_EQ(bits_of(*store), expected);
  EXPECT_EQ(store->list().highest_revision, 4'000'000'000'000'001U);
  EXPECT_EQ(store->page("b", 1, never_cancelled).scenes.find("thin")->lines, 1U);

  commit(*store, "new", 8, {});
  expected["new"] = bits_of(8, {});
  EXPECT_EQ(bits_of(*store), expected);
}

TEST(Sqlite, MakesAFolderOfAnyNameForItsOwnerAlone) {
  const ScratchFolder scratch;
  const auto folder = scratch.path() / "new/a ?#%41 é/";
  commit(*open_sqlite_store(folder), "s", 5, {});
  EXPECT_EQ(status(folder).permissions(), std::filesystem::perms::owner_all);
  EXPECT_EQ(status(folder / "scenes.db").permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(bits_of(*open_sqlite_store(folder)), (SceneBits{{"s", bits_of(5, {})}}));
}

/// What holds for every kind of store.
class EachStore : public testing::TestWithParam<std::string> {
 protected:
  EachStore() {
    if (GetParam() == "Postgres") database.emplace();
  }

  [[nodiscard]] std::unique_ptr<Store> open() const {
    if (database) return database->open();
    return open_sqlite_store(folder.path());
  }

  [[nodiscard]] SceneBits bits_after_a_crash() {
    if (!database) return bits_after_crash(folder.path());
    database->crash();
    database->start();
    return bits_of(*open());
  }

  ScratchFolder folder;
  std::optional<TestDatabase> database;
};

INSTANTIATE_TEST_SUITE_P(Store, EachStore, testing::Values("Sqlite", "Postgres"),
                         [](const auto& kind) { return kind.param; });

TEST_P(EachStore, KeepsEveryBitOfEveryField) {
  const Edit contents = contents_of_format_1();
  commit(*open(), "s\0é"s, 5, contents);
  EXPECT_EQ(bits_of(*open()), (SceneBits{{"s\0é"s, bits_of(5, Scene().edited(contents))}}));
}

TEST_P(EachStore, KeepsWindingsSidesAndCapsules) {
  MeshArrays leaf{{0, 0, 0, 1, 0, 0, 0, 1, 0}, {}, {}};
  leaf.reversed_winding = true;
  leaf.double_sided_faces = std::vector<std::uint32_t>(70'000, 0);
  leaf.double_sided_faces.back() = 1;
  const Edit edit{.put_meshes = {{"leaf", mesh(leaf)}},
                  .put_objects = {{.id = "a", .shape = MeshId{"leaf"}, .double_sided = true},
                                  {"b", Capsule{{1, 2, 3}, {4, 5, -0.0}, 1.0 / 3}}}};
  commit(*open(), "s", 1, edit);
  EXPECT_EQ(bits_of(*open()), (SceneBits{{"s", bits_of(1, Scene().edited(edit))}}));
}

TEST_P(EachStore, JoinsTheRightPartsOfAMeshThatGrowsAndShrinks) {
  const auto store = open();
  Revision revision = 0;
  for (const std::uint32_t faces : {65'537, 65'536, 1, 131'072, 65'535}) {
    MeshArrays arrays{
        std::vector<double>(std::size_t{3} * faces), {}, std::vector<std::uint32_t>(faces, 3)};
    for (std::size_t i = 0; i < faces; ++i) arrays.positions[3 * i] = static_cast<double>(i);
    for (std::uint32_t i = 0; i < 3 * faces; ++i) arrays.indices.push_back(i % faces);
    const Edit edit{.put_meshes = {{"m", mesh(std::move(arrays))}}};
    commit(*store, "s", ++revision, edit);
    EXPECT_EQ(bits_of(*store).at("s"), bits_of(revision, Scene().edited(edit))) << faces;
  }
}

Edit random_edit(Random& random) {
  const auto id = [&] { return std::to_string(random.integer(0, 5)); };
  Edit edit{.clear = random.one_in(12), .delete_objects = {id()}};
  if (random.one_in(3)) edit.delete_meshes = {id()};
  if (random.one_in(2)) edit.put_meshes = {{id(), repeated_triangle(random.integer(0, 900))}};
  if (!random.one_in(4)) edit.put_objects = {{id(), Sphere{{0, 0, 0}, random.real(0, 1)}}};
  if (random.one_in(3)) edit.put_objects = {{id(), MeshId{id()}}};
  return edit;
}

TEST_P(EachStore, AgreesWithScenesInMemoryAfterRandomBatches) {
  auto store = open();
  Random random(1);
  std::map<std::string, Scene> scenes;
  SceneBits expected;
  Revision revision = 0;
  for (int round = 0; round < 150; ++round) {
    std::array<Edit, 4> edits;
    std::vector<Change> changes;
    for (Edit& edit : edits) {
      const char* const name = random.one_of({"0", "1", "2"});
      if (scenes.contains(name) && random.one_in(15)) {
        scenes.erase(name);
        expected.erase(name);
        changes.push_back({name});
        continue;
      }
      edit = random_edit(random);
      try {
        scenes[name] = (scenes.contains(name) ? scenes[name] : Scene()).edited(edit);
      } catch (const EditError&) {
        continue;
      }
      changes.push_back({name, ++revision, &edit});
      expected[name] = bits_of(revision, scenes[name]);
    }
    store->commit(changes);
    if (random.one_in(20)) {
      store.reset();
      store = open();
    }
    ASSERT_EQ(bits_of(*store), expected) << round;
    ASSERT_EQ(store->list().highest_revision, revision);
  }
}

TEST(Sqlite, MovingOneOfManyObjectsWritesAFewPagesAndThenSyncs) {
  const ScratchFolder folder;
  FaultyDisk disk;
  const auto store = open_sqlite_store(folder.path());
  Edit many;
  for (int i = 0; i < 10'000; ++i) {
    many.put_objects.push_back({std::to_string(i), Sphere{{i, 0, 0}, 1}});
  }
  commit(*store, "s", 1, many);

  std::string operations;
  disk.fault = [&](FaultyDisk::Operation operation) {
    operations += operation == FaultyDisk::Operation::write ? 'w' : 's';
    return 0;
  };
  commit(*store, "s", 2, {.put_objects = {{"5000", Sphere{{0, 9, 0}, 1}}}});
  disk.fault = nullptr;
  // A page takes two writes.
  EXPECT_THAT(operations, testing::MatchesRegex("w{2,8}s"));
}

TEST_P(EachStore, KeepsTopologiesUvsAndGroupsThroughACrash) {
  MeshArrays cloud{
      std::vector<double>(120'000, 1), {}, {}, Topology::points, std::vector<double>(80'000, -0.0)};
  const Edit edit{.put_meshes = {{"cloud", mesh(std::move(cloud))},
                                 {"wire", mesh({{0, 0, 0, 1, 1, 1}, {1, 0}, {}, Topology::lines})}},
                  .put_objects = {{.id = "a", .shape = MeshId{"wire"}, .groups = {"z", "é\0"s}}}};
  const auto store = open();
  commit(*store, "s", 1, edit);
  EXPECT_EQ(bits_after_a_crash(), (SceneBits{{"s", bits_of(1, Scene().edited(edit))}}));
}

}  // namespace
}  // namespace hitscan::test
