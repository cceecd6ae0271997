#include <fmt/format.h>

#include "client/formats/lines/line_work.h"
#include "tests/integration/cli_fixture.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class Lines : public Cli {
 protected:
  Outcome piped(const std::string& input, Words arguments) const {
    arguments.insert(arguments.begin(), HITSCAN_PROGRAM);
    return run({std::move(arguments), {"HITSCAN_SERVER=" + server.address()}, input});
  }

  /// Main is crossed at 2, 0, and joined at its end. The last stops 0.25 short of it.
  const std::string roads = folder.write("roads.geojson", R"json({"type": "FeatureCollection",
    "crs": {"type": "name", "properties": {"name": "EPSG:27700"}}, "features": [
    {"id": "r1", "properties": {"name": "Main", "lanes": 2},
     "geometry": {"type": "LineString", "coordinates": [[0, 0], [4, 0]]}},
    {"geometry": null},
    {"geometry": {"type": "LineString", "coordinates": [[2, -1], [2, 1]]}},
    {"geometry": {"type": "LineString", "coordinates": [[4, 0], [5, 5]]}},
    {"geometry": {"type": "LineString", "coordinates": [[1, 0.25], [1, 3]]}}]})json");
};

TEST_F(Lines, LooseEndsAreListedAndThenClosed) {
  EXPECT_EQ(output_of({"segments", roads, "--loose-ends", "--tolerance", "0.5"}),
            "A  B  CONTACT   POINT               A FROM     B FROM\n"
            "3  0  NEAR      1, 0.25 (gap 0.25)  feature 4  feature 0 (r1, Main)\n\n"
            "4 segments: 1 loose end within 0.5 of a line\n");
  EXPECT_EQ(output_of({"segments", roads, "--loose-ends", "--summary"}),
            "4 segments: 6 loose ends\n");
  const Words check = {"segments", "-", "--loose-ends", "--tolerance", "0.5", "--check"};
  EXPECT_EQ(piped(folder.read("roads.geojson"), check).status, 3);
  const std::string closed = output_of({"split", roads, "--close-gaps", "0.5", "--format", "csv"});
  EXPECT_THAT(closed, HasSubstr("\"LINESTRING (1 0,1 0.25,1 3)\",,1,7\n"));
  EXPECT_EQ(piped(closed, check).status, 0);
}

TEST_F(Lines, AnOverpassIsLeftUncutOnRequest) {
  const std::string bridge = "LINESTRING Z (0 0 0, 4 0 0)\nLINESTRING Z (2 -1 5, 2 1 5)";
  EXPECT_THAT(piped(bridge, {"split", "-", "--summary"}).out, HasSubstr("4 pieces"));
  EXPECT_THAT(piped(bridge, {"split", "-", "--summary", "--overpasses"}).out,
              HasSubstr("2 pieces"));
  EXPECT_THAT(piped(bridge, {"split", "-", "--height-tolerance", "5", "--overpasses"}).out,
              HasSubstr("4 pieces"));
}

TEST_F(Lines, EachFormatNamesTheUsersFeatures) {
  EXPECT_EQ(output_of({"segments", roads, "--tolerance", "0.5"}),
            "A  B  CONTACT   POINT            A FROM                B FROM\n"
            "0  1  CROSS     2, 0             feature 0 (r1, Main)  feature 2\n"
            "0  2  JOIN      4, 0             feature 0 (r1, Main)  feature 3\n"
            "0  3  NEAR      1, 0 (gap 0.25)  feature 0 (r1, Main)  feature 4\n\n"
            "4 segments: 1 CROSS, 0 TOUCH, 1 JOIN, 0 OVERLAP, 1 NEAR\n");
  EXPECT_EQ(output_of({"segments", roads, "--tolerance", "0.5", "--format", "csv"}),
            "contact,a_segment,a_feature,a_id,a_name,b_segment,b_feature,b_id,b_name,x,y,end_x,end_"
            "y,gap\n"
            "CROSS,0,0,\"r1\",\"Main\",1,2,,,2,0,,,\n"
            "JOIN,0,0,\"r1\",\"Main\",2,3,,,4,0,,,\n"
            "NEAR,0,0,\"r1\",\"Main\",3,4,,,1,0,,,0.25\n");
  EXPECT_THAT(output_of({"segments", roads, "--format", "json"}),
              AllOf(StartsWith("{\"contacts\":[\n"
                               R"({"contact":"CROSS","a_segment":0,"a_feature":0,"a_id":"r1",)"),
                    EndsWith(R"(],"counts":{"CROSS":1,"TOUCH":0,"JOIN":1,"OVERLAP":0}})"
                             "\n")));
  const auto marks = formats::read_geojson(output_of({"segments", roads, "--format", "geojson"}));
  EXPECT_THAT(marks.segments.coords(), ElementsAre(2, 0, 2, 0, 4, 0, 4, 0));
  EXPECT_THAT(marks.crs, HasSubstr("EPSG:27700"));
  EXPECT_THAT(output_of({"segments", roads, "--format", "svg"}),
              HasSubstr(R"(cx="436.67" cy="853.33" r="6" pointer-events="all">)"
                        "<title>CROSS at 2, 0: feature 0 (r1, Main) and feature 2</title>"));
}

TEST_F(Lines, UsersTextStaysTextInEachFormat) {
  const std::string csv = "name,x1,y1,x2,y2\n\"=1+1\"\"<b>&\x1b[2J\xff;@x\",0,0,2,2\nb,0,2,2,0\n";
  for (const auto& [format, shown] : std::vector<std::array<std::string, 2>>{
           {"table", "(=1+1\"<b>&\\x1b[2J\uFFFD;@x)"},
           {"csv", "\"'=1+1\"\"<b>&\\x1b[2J\uFFFD;'@x\""},
           {"json", "\"=1+1\\\"<b>&\\u001b[2J\uFFFD;@x\""},
           {"geojson", "\"=1+1\\\"<b>&\\u001b[2J\uFFFD;@x\""},
           {"svg", "=1+1\"&#60;b&#62;&#38;\\x1b[2J\uFFFD;@x"}}) {
    for (const char* command : {"segments", "split"}) {
      EXPECT_THAT(piped(csv, {command, "-", "--format", format}).out, HasSubstr(shown)) << command;
    }
  }
}

TEST_F(Lines, AContactWithoutAPlaceHasNoGeometry) {
  for (const char* other : {"2,0,3,0", "0,1,1,1"}) {
    EXPECT_THAT(
        output_of(
            {"segments", "--pair", "0,0,1,0", other, "--extent", "line", "--format", "geojson"}),
        HasSubstr(R"("x":null,"y":null,"end_x":null,"end_y":null,"gap":null},"geometry":null)"));
  }
}

TEST_F(Lines, CheckExitsWithThreeAndListsAllButJoints) {
  const Outcome outcome = hitscan({"segments", roads, "--check"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("CROSS  "), Not(HasSubstr("JOIN  ")), HasSubstr("1 JOIN")));
  EXPECT_THAT(outcome.err, HasSubstr("check failed: 1 contact other than JOIN"));

  v1::IntersectSegmentsResponse faults;
  formats::parse_proto_json(
      hitscan({"segments", roads, "--check", "--tolerance", "0.5", "--json"}).out, faults);
  ASSERT_EQ(faults.intersections_size(), 2);
  EXPECT_EQ(faults.intersections(1).gap(), 0.25);

  for (const auto& [other, status] : std::vector<std::pair<std::string, int>>{
           {"2,0,3,3", 0}, {"0,5,2,5", 0}, {"1,0,1,1", 3}, {"1,0,3,0", 3}, {"1,0.5,1,1", 3}}) {
    EXPECT_EQ(
        hitscan({"segments", "--check", "--tolerance", "0.5", "--pair", "0,0,2,0", other}).status,
        status)
        << other;
  }
}

TEST_F(Lines, AnOutputFileIsWrittenWholeOrNotAtAll) {
  const std::string out = folder.write("out.CSV", "older");
  EXPECT_THAT(piped("0,0,1", {"segments", "-", "--output", out}),
              fails_with(1, "standard input: "));
  EXPECT_EQ(folder.read("out.CSV"), "older");

  const Outcome outcome = hitscan({"segments", roads, "--check", "--output", out});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out, "4 segments: 1 CROSS, 0 TOUCH, 1 JOIN, 0 OVERLAP\n");
  EXPECT_THAT(folder.read("out.CSV"), EndsWith("gap\nCROSS,0,0,\"r1\",\"Main\",1,2,,,2,0,,,\n"));
  EXPECT_EQ(json_of<v1::IntersectSegmentsResponse>({"segments", roads, "--output", out})
                .intersections_size(),
            2);
  EXPECT_THAT(folder.read("out.CSV"), HasSubstr("\nJOIN,"));
}

TEST_F(Lines, FlagsThatDisagreeOrWouldLoseAFileAreRefused) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{"split", roads, "--output", roads}, "is the input"},
           {{"split", roads, "--output", folder.path(), "--format", "csv"}, "not a plain file"},
           {{"split", roads, "--output", folder.path() / "a.dxf"}, "must end in"},
           {{"split", roads, "--json", "--format", "csv"}, "needs an --output"},
           {{"split", roads, "--grid", "-1"}, "0 or more"},
           {{"segments", roads, "--tolerance", "nan"}, "--tolerance"},
           {{"segments", "-", "-"}, "only one"}}) {
    EXPECT_THAT(hitscan(arguments), fails_with(2, cause));
  }
}

TEST_F(Lines, SplitSaysWhereEachPieceCameFromAndWhatCollapsed) {
  const std::string csv = "name,x1,y1,x2,y2\na,0,0,4,0\n\nb,2,0,6,0\ndot,9,9,9.25,9\n";
  const Outcome outcome = piped(csv, {"split", "-", "--grid", "1"});
  EXPECT_EQ(outcome.out,
            "PIECE  POINTS  NODES  START  END    FROM\n"
            "    0       2  0, 1   0, 0   2, 0   row 2 (a)\n"
            "    1       2  1, 2   2, 0   4, 0   row 2 (a), row 4 (b)\n"
            "    2       2  2, 3   4, 0   6, 0   row 4 (b)\n\n"
            "3 lines: 3 pieces, 1 shared, 1 collapsed\n");
  EXPECT_EQ(outcome.err, "hitscan: left out 1 line that collapsed to a point, in row 5 (dot)\n");
  EXPECT_THAT(piped(csv, {"split", "-", "--format", "csv"}).out,
              HasSubstr("\n1,\"2; 4\",,\"a; b\",\"LINESTRING (2 0,4 0)\",1,2\n"));
  EXPECT_THAT(piped(csv, {"split", "-", "--grid", "1", "--format", "json"}).out,
              EndsWith(R"({"sources":[{"row":4,"id":null,"name":"b"}],"coordinates":[[4,0],[6,0]],)"
                       R"("nodes":[2,3]})"
                       "\n"
                       R"(],"collapsed":[{"row":5,"id":null,"name":"dot"}]})"
                       "\n"));
}

TEST_F(Lines, PiecesKeepTheirPropertiesThroughASecondSplit) {
  const std::string once = output_of({"split", roads, "--format", "geojson"});
  EXPECT_THAT(
      once,
      HasSubstr(
          R"("id":1,"properties":{"name":"Main","lanes":2,"hitscan_features":"0","hitscan_ids":"r1",)"));
  EXPECT_THAT(
      piped(once, {"split", "-", "--format", "geojson"}).out,
      AllOf(HasSubstr("EPSG:27700"),
            HasSubstr(R"("id":1,"properties":{"name":"Main","lanes":2,"hitscan_features":"1",)")));
}

TEST_F(Lines, PiecesReadBackBitForBitAndPassTheCheck) {
  Random random(6);
  std::string wkt;
  const auto point = [&] {
    return fmt::format("{} {}", random.real(-1, 1), random.real(4e6, 4e6 + 1));
  };
  for (int i = 0; i < 30; ++i)
    wkt += fmt::format("LINESTRING ({}, {}, {})\n", point(), point(), point());
  const std::string file = folder.write("tangle.wkt", wkt);
  EXPECT_EQ(hitscan({"segments", "--check", file}).status, 3);

  const auto answer = json_of<v1::SplitSegmentsResponse>({"split", file, "--grid", "1e-6"});
  for (const std::string format : {"geojson", "csv"}) {
    const std::string out = folder.path() / ("pieces." + format);
    output_of({"split", file, "--grid", "1e-6", "--output", out});
    v1::SegmentSet read_back = formats::read_line_work(out).segments;
    read_back.set_extent(answer.pieces().extent());
    EXPECT_TRUE(read_back.SerializeAsString() == answer.pieces().SerializeAsString()) << format;
    const std::string printed = output_of({"split", file, "--grid", "1e-6", "--format", format});
    EXPECT_EQ(piped(printed, {"segments", "--check", "-"}).status, 0) << format;
  }
}

TEST_F(Lines, TheDecimalMarkSettlesWhatCouldBeThousands) {
  const std::string commas = "10,125;10,250;20,375;20,500\n";
  for (const char* command : {"segments", "split"}) {
    EXPECT_THAT(piped(commas, {command, "-"}), fails_with(1, "--decimal-mark comma"));
    EXPECT_EQ(piped(commas, {command, "-", "--decimal-mark", "comma"}).status, 0);
    EXPECT_THAT(piped("0|0|1.000|1\n", {command, "-"}).err, HasSubstr("is read as a decimal"));
    EXPECT_EQ(piped("0|0|1.000|1\n", {command, "-", "--decimal-mark", "point"}).err, "");
  }
}

TEST_F(Lines, CheckListsAJoinAtAnInnerVertexAsAFaultOfItsOwn) {
  const std::string tee = "LINESTRING (0 0, 2 2, 4 4)\nLINESTRING (0 4, 2 2)\n";
  const Outcome outcome = piped(tee, {"segments", "-", "--check"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(outcome.out,
            "A  B  CONTACT   POINT  A FROM  B FROM\n"
            "0  2  INTERIOR  2, 2   line 1  line 2\n"
            "1  2  INTERIOR  2, 2   line 1  line 2\n\n"
            "3 segments: 0 CROSS, 0 TOUCH, 2 JOIN (2 INTERIOR), 0 OVERLAP\n");
  for (const char* format : {"csv", "json", "geojson", "svg"}) {
    EXPECT_THAT(piped(tee, {"segments", "-", "--check", "--format", format}).out,
                HasSubstr("INTERIOR"));
  }
  EXPECT_THAT(piped(tee, {"segments", "-"}).out, Not(HasSubstr("INTERIOR")));
  for (const auto& [wkt, status] : std::vector<std::pair<std::string, int>>{
           {"LINESTRING (0 0, 1 0, 2 0, 2 1, 1 0)", 3},
           {"LINESTRING (0 0, 1 0, 2 0) POINT (1 0)", 3},
           {"POLYGON ((0 0, 1 0, 1 1, 0 0)) LINESTRING (0 0, -1 0)", 0},
           {"LINESTRING (0 0, 1 0, 1 0, 2 0, 2 0) LINESTRING (2 0, 2 0, 3 0)", 0}}) {
    EXPECT_EQ(piped(wkt, {"segments", "-", "--check"}).status, status) << wkt;
  }
  const std::string stub = folder.write("stub.wkt", "LINESTRING (0 4, 2 2)");
  EXPECT_EQ(piped("LINESTRING (0 0, 2 2, 4 4)", {"segments", stub, "-", "--check"}).status, 3);
}

TEST_F(Lines, CheckPassesJustTheNetworksThatSplitLeavesAsTheyAre) {
  Random random(7);
  int passes = 0;
  for (int round = 0; round < 40; ++round) {
    std::string wkt;
    for (int line = 0; line < 2; ++line) {
      // Steps along the axes meet only at vertices, and these never turn back.
      std::array at{random.integer(0, 2), random.integer(0, 1)};
      wkt += fmt::format("LINESTRING ({} {}", at[0], at[1]);
      for (int step = random.integer(1, 3); step > 0; --step) {
        ++at[random.integer(0, 1)];
        const std::string point = fmt::format(", {} {}", at[0], at[1]);
        wkt += random.one_in(4) ? point + point : point;
      }
      wkt += ")\n";
    }
    const bool is_noded =
        piped(wkt, {"split", "-", "--summary"}).out == "2 lines: 2 pieces, 0 shared, 0 collapsed\n";
    ASSERT_EQ(piped(wkt, {"segments", "-", "--check"}).status, is_noded ? 0 : 3) << wkt;
    passes += is_noded ? 1 : 0;
  }
  EXPECT_THAT(passes, AllOf(testing::Gt(5), testing::Lt(35)));
}

TEST_F(Lines, PiecesWithoutAGridPassTheCheck) {
  const std::string wkt =
      "LINESTRING (8.9 3.2, 8.6 9.2) LINESTRING (11.7 2.6, 3.0 10.4) LINESTRING (10.4 3.1, 5.6 "
      "9.4)";
  const std::string pieces = piped(wkt, {"split", "-", "--format", "geojson"}).out;
  EXPECT_EQ(piped(pieces, {"segments", "--check", "-"}).status, 0);
}

TEST_F(Lines, SplitKeepsHeightsAndColumnsInEachFormatThatHoldsThem) {
  const std::string csv =
      "fid,name,x1,y1,z1,x2,y2,z2,lanes,piece\n7,a,0,0,100,4,0,200,2,=p\n8,b,1,-1,7,1,1,9,,\n";
  const auto split = [&](const std::string& input, const char* format) {
    const Outcome outcome = piped(input, {"split", "-", "--format", format});
    EXPECT_EQ(outcome.err, "");
    return outcome.out;
  };
  EXPECT_THAT(split(csv, "table"), HasSubstr("0, 0, 100  1, 0, 125"));
  EXPECT_THAT(split(csv, "json"), HasSubstr(R"("properties":{"fid":"8","lanes":"","piece":""},)"
                                            R"("coordinates":[[1,0,8],[1,1,9]],"nodes":[1,4]})"));
  const std::string rows = split(csv, "csv");
  EXPECT_THAT(rows, StartsWith("piece,rows,id,name,WKT,\"fid\",\"lanes\",\"piece_2\","
                               "hitscan_from_node,hitscan_to_node\n"
                               "0,2,7,\"a\",\"LINESTRING Z (0 0 100,1 0 125)\",7,2,\"'=p\",0,1\n"));
  EXPECT_THAT(split(rows, "csv"), StartsWith(rows.substr(0, rows.find("\n1,"))));
  const std::string features = split(csv, "geojson");
  EXPECT_THAT(features, AllOf(HasSubstr(R"({"fid":"7","name":"a","lanes":"2","piece":"=p",)"),
                              HasSubstr("[[0,0,100],[1,0,125]]")));
  EXPECT_THAT(split(features, "csv"), HasSubstr("(0 0 100,1 0 125)\",7,2,"));
}

TEST_F(Lines, ANoticeCountsTheSourcesThatASharedPieceOverrules) {
  const Outcome outcome = piped(
      "name,kind,x1,y1,z1,x2,y2,z2\na,road,0,0,0,4,0,4\nsame,road,4,0,4,2,0,2\n"
      "high,road,0,0,9,4,0,9\nother,rail,0,0,0,4,0,4\n",
      {"split", "-", "--format", "csv"});
  EXPECT_THAT(outcome.out, HasSubstr("(2 0 2,4 0 4)\",\"road\",1,2\n"));
  EXPECT_THAT(outcome.err, EndsWith("; 2 rows had others: row 4 (high), row 5 (other)\n"));
}

TEST_F(Lines, FilesThatStateDifferentReferenceSystemsAreRefused) {
  const std::string line = "LINESTRING (0 -1, 3 1)";
  EXPECT_THAT(piped("SRID=4326;" + line, {"segments", roads, "-"}),
              AllOf(fails_with(1, "\"EPSG:27700\""), fails_with(1, "\"EPSG:4326\"")));
  EXPECT_EQ(piped("SRID=27700;" + line, {"segments", roads, "-"}).status, 0);
  EXPECT_EQ(piped(line, {"segments", roads, "-"}).status, 0);
  EXPECT_THAT(piped("SRID=27700;" + line, {"split", "-", "--format", "csv"}).err,
              HasSubstr("CSV does not state the reference system, EPSG:27700"));
}

}  // namespace
}  // namespace hitscan::test
