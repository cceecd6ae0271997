#include "client/formats/lines/crs.h"
#include "client/formats/lines/line_work.h"
#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using formats::read_csv;
using formats::read_geojson;
using formats::read_line_work;
using testing::ElementsAre;
using testing::HasSubstr;

/// "number/id/name" for each segment.
std::vector<std::string> origins(const formats::LineWork& lines) {
  std::vector<std::string> all;
  for (std::size_t i = 0; i < formats::segments_in(lines.segments); ++i) {
    const formats::Record record = lines.records.of_segment(i);
    all.push_back(fmt::format("{}/{}/{}", record.number, record.id, record.name));
  }
  return all;
}

/// Members come in any order, and some that are not geometry look like it.
const std::string named_features = R"({"features": [
  {"geometry": {"coordinates": [[0, 0], [1, 1], [2, 0]], "type": "LineString"}},
  {"id": "unused", "geometry": null},
  {"geometry": {"type": "Point", "coordinates": [1, 2], "id": "no", "bbox": [1, 2, 1, 2]},
   "properties": {"label": "no", "NAME": "Café", "fid": 3, "ref": 1.50, "hitscan_ids": "1",
                  "geometry": {"name": "no", "list": [1, [], {}, "\"", null, true]}},
   "id": 12345678901234567890},
  {"properties": {"name": null, "id": "w4"}, "coordinates": [9, 9],
   "geometry": {"type": "MultiPoint", "coordinates": [[1, 2]]}}],
  "crs": {"type": "name", "properties": {"name": "EPSG:3857"}}, "type": "FeatureCollection"})";

TEST(Records, ASegmentKnowsItsFeature) {
  const auto lines = read_geojson(named_features);
  EXPECT_THAT(origins(lines), ElementsAre("0//", "0//", "2/12345678901234567890/Café", "3/w4/"));
  EXPECT_EQ(lines.crs, R"({"type":"name","properties":{"name":"EPSG:3857"}})");
  EXPECT_TRUE(lines.records.of_segment(2).attributes.empty());
}

TEST(Records, EachFeatureOfASequenceHasItsOwnNumberAndName) {
  const std::string point =
      R"("type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}})";
  for (const std::string mark : {"", "\x1E"}) {
    const std::string text = fmt::format("{0}{{\"id\": 7, {1}\n{0}{{{1}\n", mark, point);
    EXPECT_THAT(origins(read_line_work(ScratchFolder().write("roads.txt", text))),
                ElementsAre("0/7/", "1//"));
    EXPECT_THAT(complaint_of([&] { return read_geojson(text + "{}"); }),
                HasSubstr("features[2]: \"type\" is missing"));
  }
}

/// "name=text" for each, with a string's text in angle brackets.
std::vector<std::string> attributes_of(const formats::LineWork& lines, std::size_t segment) {
  std::vector<std::string> all;
  for (const auto& [column, text, is_json] : lines.records.of_segment(segment).attributes) {
    all.push_back(lines.records.columns()[column] + '=' + (is_json ? text : '<' + text + '>'));
  }
  return all;
}

TEST(Records, PropertiesAreKeptAsWrittenIfAskedFor) {
  EXPECT_THAT(attributes_of(read_geojson(named_features, {.keep_attributes = true}), 2),
              ElementsAre("label=<no>", "NAME=<Café>", "fid=3", "ref=1.50",
                          R"(geometry={"name":"no","list":[1,[],{},"\"",null,true]})"));
}

TEST(Records, EveryColumnThatIsNotGeometryIsKeptUnderANameOfItsOwn) {
  const formats::LineOptions keep{.keep_attributes = true};
  EXPECT_THAT(attributes_of(read_csv("k,x1,y1,z1,,x2,y2,z2,k,last\n07,0,0,1,b,1,1,2,c\n", keep), 0),
              ElementsAre("k=<07>", "field_5=<b>", "k_9=<c>", "last=<>"));
  EXPECT_THAT(attributes_of(read_csv("5;LINESTRING (0 0, 1 1);a\n", keep), 0),
              ElementsAre("field_1=<5>", "field_3=<a>"));
}

TEST(Records, HeightsAreKeptFromEveryFormatIfAskedFor) {
  const formats::LineOptions keep{.keep_attributes = true};
  for (const formats::LineWork& lines :
       {read_geojson(R"({"type": "MultiLineString", "coordinates":
               [[[0, 0], [1, 1]], [[0, 0, 2.5], [1, 1, -3, 9]], [[0, 0, null], [1, 1]]]})",
                     keep),
        formats::read_wkt("LINESTRING M (0 0 9, 1 1 9) LINESTRING ZM (0 0 2.5 9, 1 1 -3 9) "
                          "LINESTRING Z (0 0 NaN, 1 1 inf)",
                          keep),
        read_csv("X1;Y1;Z1 (m);X2;Y2;Z2 (m)\n0;0;;1;1;\n0;0;2,5;1;1;-3\n0;0;NULL;1;1\n", keep),
        read_csv("WKT\nPOINT (0 0)\nLINESTRING (0 0 2.5, 1 1 -3)\nPOINT (0 0)\n", keep)}) {
    const auto none = testing::IsNan();
    EXPECT_THAT(lines.heights, ElementsAre(none, none, 2.5, -3, none, none));
    EXPECT_FALSE(lines.left_out.contains("height") || lines.left_out.contains("height column"));
  }
}

TEST(Records, AHeightThatIsNoNumberIsLeftOutAndCounted) {
  const formats::LineOptions keep{.keep_attributes = true};
  for (const formats::LineWork& lines :
       {read_csv("x1,y1,z1,x2,y2,z2\n0,0,n/a,1,1,2\n", keep),
        read_geojson(R"({"type": "LineString", "coordinates": [[0, 0, "12"], [1, 1, 2]]})", keep),
        formats::read_wkt("LINESTRING Z (0 0 1e999, 1 1 2)", keep)}) {
    EXPECT_THAT(lines.heights, ElementsAre(testing::IsNan(), 2));
    EXPECT_THAT(lines.left_out, ElementsAre(testing::Pair("unreadable height", 1)));
  }
}

TEST(Records, ColumnsThatOnlyResembleThoseOfSplitAreKept) {
  const formats::LineWork lines =
      read_csv("piece,length,a,b,WKT\nP-17,12.5,u,v,POINT (0 0)\n", {.keep_attributes = true});
  EXPECT_THAT(attributes_of(lines, 0),
              ElementsAre("piece=<P-17>", "length=<12.5>", "a=<u>", "b=<v>"));
}

TEST(Crs, EveryWayToWriteASystemGivesOneName) {
  const auto name_of = [](const std::string& name) {
    return formats::crs_name(R"({"type":"name","properties":{"name":")" + name + "\"}}");
  };
  for (const char* name :
       {"EPSG:4326", "epsg:4326", "urn:ogc:def:crs:EPSG::4326", "urn:ogc:def:crs:EPSG:6.6:4326",
        "urn:ogc:def:crs:OGC:1.3:CRS84", "OGC:CRS84", "CRS:84", "WGS84", "EPSG:4326+5773",
        "http://www.opengis.net/def/crs/OGC/1.3/CRS84",
        "http://www.opengis.net/def/crs/EPSG/0/4326"}) {
    EXPECT_EQ(name_of(name), "EPSG:4326") << name;
  }
  EXPECT_EQ(formats::crs_name(R"({"type":"EPSG","properties":{"code":4326}})"), "EPSG:4326");
  EXPECT_EQ(formats::crs_name(formats::read_wkt("SRID=4326;POINT (0 0)").crs), "EPSG:4326");
  EXPECT_EQ(name_of("urn:ogc:def:crs:EPSG::27700"), "EPSG:27700");
  EXPECT_EQ(name_of("site grid"), "site grid");
}

TEST(Crs, GeometriesOfOneFileThatStateDifferentSystemsAreRefused) {
  const auto point_in = [](const std::string& name) {
    return R"({"geometry": {"type": "Point", "coordinates": [0, 0], "crs": {"properties": {"name": ")" +
           name + "\"}}}}";
  };
  const auto read = [&](const std::string& other) {
    return read_geojson(R"({"type": "FeatureCollection", "features": [)" + point_in("EPSG:4326") +
                        ',' + point_in(other) + "]}");
  };
  EXPECT_EQ(formats::crs_name(read("OGC:CRS84").crs), "EPSG:4326");
  EXPECT_THAT(complaint_of([&] { return read("EPSG:3857"); }),
              AllOf(HasSubstr("EPSG:3857"), HasSubstr("EPSG:4326")));
}

TEST(Records, RowsAreNumberedAsASpreadsheetShowsThem) {
  const std::string csv =
      "Survey\n\nID;Name;Start X;Start Y;End X;End Y\n7;\"a\nb\";0;0;1;1\n;;;\n8;;0;0;1;1\n";
  for (const std::string& text : {csv, as_windows_saves("sep=;\n" + csv)}) {
    EXPECT_THAT(origins(read_csv(text)), ElementsAre("4/7/a\nb", "6/8/"));
  }
}

TEST(Records, AnotherFieldMayGiveTheNames) {
  const std::string csv = "name,Ref,x1,y1,x2,y2\na,b,0,0,1,1\n";
  EXPECT_THAT(origins(read_csv(csv, {"ref"})), ElementsAre("2//b"));
  EXPECT_EQ(read_geojson(named_features, {"ref"}).records.of_segment(2).name, "1.50");
  EXPECT_EQ(complaint_of([&] { return read_csv(csv, {"k"}); }), "no column is called \"k\"");
  EXPECT_EQ(complaint_of([&] { return read_geojson(named_features, {"k"}); }),
            "no feature has the property \"k\"");
}

TEST(LineFiles, TheFirstBytesGiveTheFormatIfTheNameDoesNot) {
  const ScratchFolder folder;
  for (const char* text : {"1,2,3,4", "\n linestring(1 2,3 4)", "SRID=4326;LINESTRING(1 2,3 4)",
                           "Point list\nx1,y1,x2,y2\n1,2,3,4",
                           R"( {"type": "LineString", "coordinates": [[1, 2], [3, 4]]})"}) {
    EXPECT_THAT(read_line_work(folder.write("lines.txt", as_windows_saves(text))).segments.coords(),
                ElementsAre(1, 2, 3, 4));
  }
  const std::string file = folder.write("lines.dat", "1,2,3,4");
  EXPECT_THAT(complaint_of([&] { return read_line_work(file); }), HasSubstr("--input-format"));
  EXPECT_EQ(read_line_work(file, formats::LineFormat::csv).segments.coords_size(), 4);
}

TEST(LineFiles, ALargeFileTellsOfItsProgressAndIsReadWhole) {
  const std::string gap(9 << 20, ' ');
  const ScratchFolder folder;
  std::vector<double> fractions;
  const auto lines =
      read_line_work(folder.write("wide.wkt", "POINT (1" + gap + "2) POINT (3" + gap + "4)"), {},
                     {}, [&](double part) { fractions.push_back(part); });
  EXPECT_THAT(lines.segments.coords(), ElementsAre(1, 2, 1, 2, 3, 4, 3, 4));
  EXPECT_THAT(fractions, ElementsAre(testing::DoubleNear(0.5, 0.01), testing::DoubleNear(1, 0.01)));
}

TEST(LineFiles, CsvThatStartsAsWktIsToldOfTheFlagThatReadsIt) {
  const ScratchFolder folder;
  const std::string file = folder.write("lines.txt", "LINESTRING(0 0,4 4);a\n");
  EXPECT_THAT(complaint_of([&] { return read_line_work(file); }), HasSubstr("--input-format csv"));
  EXPECT_THAT(read_line_work(file, formats::LineFormat::csv).segments.coords(),
              ElementsAre(0, 0, 4, 4));
}

TEST(Records, PythonsNanIsAMissingValueAndNoCoordinate) {
  const std::string text =
      R"({"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]},
    "properties": {"name": NaN, "limit": -Infinity}})";
  const auto lines = read_geojson(text, {.keep_attributes = true});
  EXPECT_THAT(origins(lines), ElementsAre("0//"));
  EXPECT_THAT(attributes_of(lines, 0), ElementsAre("name=null", "limit=<-Infinity>"));
  EXPECT_THAT(complaint_of([&] { return read_geojson(replaced(text, "2]", "NaN]")); }),
              HasSubstr("a position must start with two"));
}

}  // namespace
}  // namespace hitscan::test
