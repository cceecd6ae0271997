#include <numeric>

#include "compat/protobuf.h"
#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

class VolumeCalls : public Served {
 protected:
  VolumeCalls() : Served({"--max-query-time", "2"}) {}

  void put_coincident_balls(int count) {
    std::string balls;
    for (int i = 0; i < count; ++i) {
      balls += "put_objects {id: '" + std::to_string(i) + "' sphere {radius: 1}}";
    }
    edit(balls);
  }
};

TEST_F(VolumeCalls, NameTheFieldThatIsWrong) {
  edit("");
  const auto sweep = [&](const std::string& text) {
    return [&, text] { client.sweep(Text(text)); };
  };
  const auto clashes = [&](const std::string& text) {
    return [&, text] { client.find_clashes(Text(text), [](const auto&) {}); };
  };
  const std::string ball = "volume {sphere {}} ";
  const auto invalid = grpc::INVALID_ARGUMENT;
  EXPECT_TRUE(fails_with(invalid, "volume has no shape", sweep("")));
  EXPECT_TRUE(fails_with(invalid, "paths has 1 numbers", sweep(ball + "paths: 1")));
  EXPECT_TRUE(fails_with(invalid, "paths[4] is nan", sweep(ball + "paths: [0,0,0,0,nan,0]")));
  EXPECT_TRUE(fails_with(invalid, "skin is -1", sweep(ball + "skin: -1")));
  EXPECT_TRUE(fails_with(
      invalid, "volume reaches to",
      sweep("volume {sphere {radius: 1e30} transform: [9,0,0,0, 0,9,0,0, 0,0,9,0, 0,0,0,1]}")));
  EXPECT_TRUE(fails_with(invalid, "clearance is -1", clashes("clearance: -1")));
  EXPECT_TRUE(fails_with(invalid, "detail is 9", clashes("detail: 9")));
  EXPECT_TRUE(
      fails_with(invalid, "plane.normal is zero", [&] { client.section({}, [](const auto&) {}); }));
}

TEST_F(VolumeCalls, ASweepTakesHalfAMillionPaths) {
  edit("");
  v1::SweepRequest request = Text("volume {sphere {}}");
  compat::resize(*request.mutable_paths(), 6 * 500'000, 0);
  EXPECT_EQ(client.sweep(request).stops_size(), 3 * 500'000);
  compat::resize(*request.mutable_paths(), 6 * 500'001, 0);
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "500001 paths", [&] { client.sweep(request); }));
}

TEST_F(VolumeCalls, ClashesComeInSmallMessagesAndThereIsAlwaysOne) {
  const auto sizes = [&] {
    std::vector<int> counts;
    client.find_clashes(Text("detail: CLASH_DETAIL_KINDS"),
                        [&](const v1::FindClashesResponse& part) {
                          EXPECT_NE(part.revision(), 0);
                          counts.push_back(part.clashes_size());
                        });
    return counts;
  };
  edit("");
  EXPECT_THAT(sizes(), testing::ElementsAre(0));
  put_coincident_balls(200);
  const std::vector<int> counts = sizes();
  EXPECT_GT(counts.size(), 1);
  EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0), 200 * 199 / 2);
}

TEST_F(VolumeCalls, EndAtTheLimitOfTime) {
  put_coincident_balls(20'000);
  const auto ends = [](const auto& call) {
    return fails_with(grpc::DEADLINE_EXCEEDED, "--max-query-time", call);
  };
  EXPECT_TRUE(ends([&] { client.find_clashes({}, [](const auto&) {}); }));
  EXPECT_TRUE(ends([&] {
    client.section(Text("plane {normal {x: 1}} chord_error: 1e-9"), [](const auto&) {});
  }));
  v1::SweepRequest request = Text("volume {sphere {}}");
  for (int i = 0; i < 100'000; ++i) {
    for (const double number : {0, 0, 5, 0, 0, 0}) request.add_paths(number);
  }
  EXPECT_TRUE(ends([&] { client.sweep(request); }));
}

}  // namespace
}  // namespace hitscan::test
