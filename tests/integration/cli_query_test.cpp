#include <array>
#include <cstring>
#include <set>

#include <fmt/format.h>

#include "tests/integration/cli_fixture.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

const std::string two_balls = R"(
  {"id": "near", "sphere": {"radius": 1}, "metadata": {"part": "7", "colour": "red"}},
  {"id": "far", "sphere": {"center": {"z": -10}, "radius": 1}, "layers": 2})";

TEST_F(Cli, AHitIsShownForAPersonAndAMissIsAnAnswer) {
  put(two_balls);
  EXPECT_EQ(output_of({"cast", "--origin", "0,0,5.5", "--direction", "0,0,-2"}),
            "near\n"
            "  distance  4.5\n"
            "  position  0, 0, 1\n"
            "  normal    0, 0, 1\n"
            "  metadata  colour: red\n"
            "            part: 7\n");
  EXPECT_EQ(output_of({"cast", "--origin", "-5,0,0", "--direction", "-.5,0,0"}), "No hit\n");
  EXPECT_EQ(output_of({"pick", "-4000", "-.5"}), "No hit\n");
  EXPECT_THAT(hitscan({"cast", "--origin", "0,0,5", "--direction", "0,0,0"}),
              fails_with(1, "direction"));
}

TEST_F(Cli, EachFilterReachesTheServer) {
  put(two_balls);
  const auto distances = [&](Words flags, const std::string& origin = "0,0,5") {
    flags.insert(flags.begin(), {"cast", "--origin", origin, "--direction", "0,0,-1"});
    const auto response = json_of<v1::CastRayResponse>(flags);
    std::vector<double> found;
    for (const v1::Hit& hit : response.hits()) found.push_back(hit.distance());
    return found;
  };
  EXPECT_THAT(distances({"--all"}), ElementsAre(4, 6, 14, 16));
  EXPECT_THAT(distances({"--max-hits", "3"}), ElementsAre(4, 6, 14));
  EXPECT_THAT(distances({"--all", "--cull-back-faces"}), ElementsAre(4, 14));
  EXPECT_THAT(distances({"--layers", "0x2"}), ElementsAre(14));
  EXPECT_THAT(distances({"--only", "far"}), ElementsAre(14));
  EXPECT_THAT(distances({"--skip", "near", "--skip", "far"}), IsEmpty());
  EXPECT_THAT(distances({"--all", "--min-distance", "5", "--max-distance", "14"}),
              ElementsAre(6, 14));
  EXPECT_THAT(distances({"--all", "--clip-plane", "0,0,-1,0", "--clip-plane", "0,0,1,10"}),
              ElementsAre(6, 14));
  EXPECT_THAT(distances({}, "0.9,0.9,5"), IsEmpty());
  EXPECT_THAT(distances({"--detail", "bounding-box"}, "0.9,0.9,5"), ElementsAre(4));
}

TEST_F(Cli, WithNoCameraATinyHugeFlatOrDistantSceneIsFramed) {
  for (const auto& [size, offset] : std::vector<std::pair<double, double>>{
           {1, 0}, {1e-20, 0}, {1e-170, 0}, {1e25, 0}, {1e29, 0}, {0.001, 6.4e6}, {1e9, 1e20}}) {
    const std::string floor =
        fmt::format("v {0} {0} {0}\nv {0} {0} {1}\nv {1} {0} {1}\nv {1} {0} {0}\nf 1 2 3 4\n",
                    offset, offset + size);
    output_of({"load", folder.write("floor.obj", floor)});
    SCOPED_TRACE(floor);
    EXPECT_EQ(json_of<v1::PickRayResponse>({"pick", "400", "300"}).hits_size(), 1);
    EXPECT_EQ(json_of<v1::PickRayResponse>({"pick", "400", "5"}).hits_size(), 0);
  }
}

TEST_F(Cli, PickTakesAnEyeOrACameraFile) {
  put(two_balls);
  const auto from_behind = json_of<v1::PickRayResponse>(
      {"pick", "50", "25", "--size", "100x50", "--eye", "0,0,-20", "--target", "0,0,0"});
  ASSERT_EQ(from_behind.hits_size(), 1);
  EXPECT_EQ(from_behind.hits(0).object_id(), "far");
  EXPECT_EQ(from_behind.hits(0).distance(), 9);

  const std::string orthographic = folder.write("camera.json", R"({
    "projection": [1,0,0,0, 0,1,0,0, 0,0,-0.0625,0, 0,0,0,1], "clipSpace": "CLIP_SPACE_OPENGL",
    "viewport": {"width": 4, "height": 4}})");
  const auto ray_x = [&](Words flags) {
    flags.insert(flags.begin(), {"pick", "3", "2", "--camera", orthographic});
    return json_of<v1::PickRayResponse>(flags).ray().origin().x();
  };
  EXPECT_EQ(ray_x({}), 0.5);
  EXPECT_EQ(ray_x({"--size", "8x8"}), -0.25);
  EXPECT_THAT(hitscan({"pick", "0", "0", "--camera", folder.write("bad.json", "{\"fov\": 1}")}),
              fails_with(1, "bad.json: not a Camera"));
}

TEST_F(Cli, APairOfSegmentsAlwaysHasAnAnswer) {
  EXPECT_EQ(output_of({"segments", "--pair", "-4,-4,4,4", "-4,6,6,-4"}),
            "A  B  CONTACT   POINT\n"
            "0  0  CROSS     1, 1\n\n"
            "1 segment against 1: 1 CROSS, 0 TOUCH, 0 JOIN, 0 OVERLAP, 0 DISJOINT\n");
  const auto contact = [&](const std::string& extent) {
    return json_of<v1::IntersectSegmentsResponse>(
               {"segments", "--pair", "0,0,1,0", "5,1,5,2", "--extent", extent})
        .intersections()
        .at(0)
        .contact();
  };
  EXPECT_EQ(contact("line"), v1::CONTACT_CROSS);
  EXPECT_EQ(contact("ray,line"), v1::CONTACT_CROSS);
  EXPECT_EQ(contact("line,ray"), v1::CONTACT_DISJOINT);
}

TEST_F(Cli, OneFileIsTestedAgainstItselfAndTwoAgainstEachOther) {
  const std::string bow = folder.write(
      "bow.geojson", R"({"type": "LineString", "coordinates": [[0, 0], [2, 2], [2, 0], [0, 2]]})");
  const std::string wall = folder.write("wall.csv", "x1,y1,x2,y2\n2,0.5,2,1.5\n");
  EXPECT_EQ(output_of({"segments", bow, "--summary", "--extent", "segment"}),
            "3 segments: 1 CROSS, 0 TOUCH, 0 JOIN, 0 OVERLAP\n");
  EXPECT_EQ(output_of({"segments", bow, wall}),
            "A  B  CONTACT   POINT             A FROM     B FROM\n"
            "1  0  OVERLAP   2, 1.5 to 2, 0.5  feature 0  row 2\n\n"
            "3 segments against 1: 0 CROSS, 0 TOUCH, 0 JOIN, 1 OVERLAP\n");
  EXPECT_EQ(output_of({"segments", wall, "--json"}), "{\"intersections\":[],\"leftOut\":[]}\n");
}

TEST_F(Cli, JsonOfAStreamOfSeveralMessagesIsWhatTheSingleCallAnswers) {
  // A grid whose first lines are doubled, for overlaps among the crossings.
  v1::IntersectSegmentsRequest request;
  std::string csv;
  for (int i = 0; i < 330; ++i) {
    for (const auto& line : {std::vector{i % 325, -1, i % 325, 400}, {-1, i, 400, i}}) {
      request.mutable_a()->mutable_coords()->Add(line.begin(), line.end());
      csv += fmt::format("{},{},{},{}\n", line[0], line[1], line[2], line[3]);
    }
  }
  const Client client(server.address());
  int messages = 0;
  client.stream_intersections(request, [&](const auto&) { ++messages; });
  ASSERT_GT(messages, 1);
  const auto printed =
      json_of<v1::IntersectSegmentsResponse>({"segments", folder.write("g.csv", csv)});
  EXPECT_EQ(printed.intersections_size(), 330 * 330 + 5);
  EXPECT_TRUE(printed.SerializeAsString() ==
              client.intersect_segments(request).SerializeAsString());
}

TEST_F(Cli, APixelOfARenderedDepthFileCanBePicked) {
  put(R"({"id": "ball", "sphere": {"radius": 1}}, {"id": "top", "sphere": {"center": {"y": 2}, "radius": 0.5}})");
  output_of({"render", folder.path() / "depth.pfm", "--size", "40x30"});
  const std::string file = folder.read("depth.pfm");
  const std::string header = "Pf\n40 30\n-1.0\n";
  ASSERT_THAT(file, testing::StartsWith(header));
  std::array<std::array<float, 40>, 30> rows_from_bottom{};
  ASSERT_EQ(file.size(), header.size() + sizeof rows_from_bottom);
  std::memcpy(rows_from_bottom.data(), &file[header.size()], sizeof rows_from_bottom);

  const auto pick = json_of<v1::PickRayResponse>({"pick", "20.5", "19.5", "--size", "40x30"});
  ASSERT_EQ(pick.hits_size(), 1);
  EXPECT_EQ(rows_from_bottom[10][20], static_cast<float>(pick.hits(0).distance()));
  EXPECT_EQ(rows_from_bottom[0][0], std::numeric_limits<float>::infinity());
}

TEST_F(Cli, RenderDrawsADifferentPictureInEachModeAndKeepsTheOldOneIfItFails) {
  put(R"({"id": "ball", "sphere": {"radius": 1}})");
  const std::string path = folder.path() / "ball.png";
  std::set<std::string> pictures;
  for (const char* mode : {"shaded", "depth", "normal", "id"}) {
    output_of({"render", path, "--size", "32x32", "--mode", mode});
    EXPECT_THAT(folder.read("ball.png"), testing::StartsWith("\x89PNG"));
    pictures.insert(folder.read("ball.png"));
  }
  EXPECT_EQ(pictures.size(), 4);
  EXPECT_THAT(hitscan({"render", path, "--size", "9000x9"}), fails_with(1, "8192"));
  EXPECT_TRUE(pictures.contains(folder.read("ball.png")));
  EXPECT_THAT(hitscan({"render", "ball.jpg"}), fails_with(2, ".png or .pfm"));
}

}  // namespace
}  // namespace hitscan::test
