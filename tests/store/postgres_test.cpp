#include <gmock/gmock.h>

#include <future>

#include "tests/store/stored_bits.h"
#include "tests/store/test_database.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Extent = SharedStore::Extent;

Edit balls(std::initializer_list<const char*> ids) {
  Edit edit;
  for (const char* id : ids) edit.put_objects.push_back({id, Sphere{{0, 0, 0}, 1}});
  return edit;
}

std::string complaint_about(const std::string& url) try {
  return open_postgres_store(url) ? "none" : "";
} catch (const std::runtime_error& error) {
  return error.what();
}

class Postgres : public testing::Test {
 protected:
  static SharedStore::News since(SharedStore& store, Revision known) {
    return store.since("s", known, never_stop, never_stop);
  }

  TestDatabase database;
};

TEST_F(Postgres, ManyServersMakeTheTablesAtOnce) {
  std::vector<std::future<std::unique_ptr<SharedStore>>> stores;
  stores.reserve(8);
  for (int i = 0; i < 8; ++i) {
    stores.push_back(std::async(std::launch::async, [&] { return database.open(); }));
  }
  for (auto& store : stores) EXPECT_TRUE(store.get()->list().scenes.empty());
  EXPECT_EQ(database.sql("SELECT format FROM hitscan_store"), "1\n");
}

TEST_F(Postgres, ALaterFormatIsRefusedAndLeftAlone) {
  commit(*database.open(), "s", 1, balls({"a"}));
  database.sql("UPDATE hitscan_store SET format = 2");
  EXPECT_THAT(complaint_about(database.url()), HasSubstr("use a newer Hitscan"));
  EXPECT_EQ(database.sql("SELECT format, count(*) FROM hitscan_store, hitscan_records GROUP BY 1"),
            "2|1\n");
}

TEST_F(Postgres, NoComplaintHoldsAPartOfThePassword) {
  const std::string place = database.url().substr(database.url().find('@'));
  for (const char* password : {"xyzzy", "xyzzy@plugh", "xyzzy/plugh", "xyzzy%plugh"}) {
    const std::string complaint =
        complaint_about(("postgresql://hitscan:" + place).insert(21, password));
    EXPECT_THAT(complaint, HasSubstr("cannot use the database"));
    EXPECT_THAT(complaint, Not(AnyOf(HasSubstr("xyzzy"), HasSubstr("plugh"))));
  }
  EXPECT_THAT(complaint_about("postgresql://hitscan:plugh/postgres"), Not(HasSubstr("plugh")));
  EXPECT_THAT(complaint_about("password=xyzzy plugh"), Not(HasSubstr("plugh")));
}

TEST_F(Postgres, NewsHoldsOnlyWhatHasChanged) {
  const auto store = database.open();
  Edit first = balls({"a", "b", "c"});
  first.put_meshes = {{"kept", repeated_triangle(30'000)}, {"gone", repeated_triangle(30'000)}};
  commit(*store, "s", 10, first);
  commit(*store, "s", 11, balls({"b"}));
  commit(*store, "s", 12, {.delete_objects = {"c", "never there"}, .delete_meshes = {"gone"}});

  auto [extent, arrays] = since(*store, 10);
  EXPECT_EQ(extent, Extent::changes);
  const auto [revision, edit] = std::move(arrays).build(never_stop);
  EXPECT_EQ(revision, 12U);
  EXPECT_THAT(edit.delete_objects, ElementsAre("c"));
  EXPECT_THAT(edit.delete_meshes, ElementsAre("gone"));
  EXPECT_THAT(edit.put_objects, ElementsAre(testing::Field(&Object::id, "b")));
  EXPECT_TRUE(edit.put_meshes.empty());
}

TEST_F(Postgres, NewsIsWholeWhereTheChangesAreNotKnown) {
  const auto store = database.open();
  commit(*store, "s", 1000, balls({"a", "b"}));
  commit(*store, "s", 1001, {.delete_objects = {"a"}});
  EXPECT_EQ(since(*store, 999).extent, Extent::whole);
  EXPECT_EQ(since(*store, 1002).extent, Extent::whole);
  EXPECT_EQ(since(*store, 1000).extent, Extent::changes);

  commit(*store, "s", 2048, {});
  EXPECT_EQ(database.sql("SELECT count(*) FROM hitscan_records"), "1\n");
  EXPECT_EQ(since(*store, 1000).extent, Extent::whole);
  EXPECT_EQ(since(*store, 1001).extent, Extent::changes);

  commit(*store, "s", 2049, {.clear = true});
  EXPECT_EQ(since(*store, 2048).extent, Extent::whole);
  store->commit(std::array{Change{"s", 2050}});
  EXPECT_EQ(since(*store, 2049).extent, Extent::missing);
}

TEST_F(Postgres, AFailedWriteLeavesNothingOfTheEdit) {
  const auto store = database.open();
  commit(*store, "s", 1, balls({"a"}));
  const SceneBits before = bits_of(*store);
  database.sql(
      "CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
      "CREATE TRIGGER fail BEFORE UPDATE ON hitscan_scenes EXECUTE FUNCTION fail()");
  EXPECT_THAT([&] { commit(*store, "s", 2, balls({"b"})); },
              testing::Throws<Failure>(
                  testing::Property(&Failure::code, Failure::Code::resource_exhausted)));
  EXPECT_EQ(bits_of(*store), before);
}

}  // namespace
}  // namespace hitscan::test
