#include "client/formats/lines/line_work.h"

#include "client/formats/points.h"
#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using formats::read_csv;
using formats::read_geojson;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(GeoJson, EveryGeometryBecomesPolylinesInTheFilesOrder) {
  const auto lines = read_geojson(as_windows_saves(R"({"type": "FeatureCollection", "features": [
    {"geometry": {"type": "LineString", "coordinates": [[0.1, 0], [1, 1, 50], [2, 0]]}},
    {"geometry": null},
    {"geometry": {"type": "MultiPolygon", "coordinates": [[[[0, 0], [1, 0], [0, 1], [0.0, 0]]]]}},
    {"geometry": {"type": "GeometryCollection", "geometries": [
      {"type": "Point", "coordinates": [7, 8]},
      {"type": "MultiLineString", "coordinates": [[[3, 3], [4, 4]]]}]}}]})"));
  EXPECT_THAT(lines.segments.polyline_sizes(), ElementsAre(3, 4, 2, 2));
  EXPECT_THAT(lines.segments.coords(),
              ElementsAre(0.1, 0, 1, 1, 2, 0, 0, 0, 1, 0, 0, 1, 0, 0, 7, 8, 7, 8, 3, 3, 4, 4));
  EXPECT_THAT(lines.left_out, ElementsAre(Pair("empty feature", 1), Pair("height", 1)));
}

TEST(GeoJson, AFeatureOrAGeometryMayStandAlone) {
  const std::string line = R"({"type": "LineString", "coordinates": [[1, 2], [3, 4]]})";
  for (const std::string& text : {line, R"({"type": "Feature", "geometry": )" + line + "}"}) {
    EXPECT_THAT(read_geojson(text).segments.coords(), ElementsAre(1, 2, 3, 4));
  }
}

TEST(GeoJson, AFaultIsNamedWithItsFeature) {
  for (const auto& [geometry, cause] : std::vector<std::array<std::string, 2>>{
           {R"("LineString", "coordinates": [[1, 2]])", "a line needs 2 positions"},
           {R"("LineString", "coordinates": [[1, 2], ["3", 4]])", "a position must start with two"},
           {R"("LineString", "coordinates": [1, 2])", "a position must be an array"},
           {R"("Polygon", "coordinates": [[[0, 0], [1, 0], [0, 1]]])", "a polygon's ring must end"},
           {R"("LineString", "coordinates": [[1, 2], 3])", "a position must be an array"},
           {R"("LineString", "coordinates": [[1, 2], [], [3, 4]])", "a line needs 2 positions"},
           {R"("LineString", "coordinates": [[[1, 2], [3, 4]]])", "a position must start with two"},
           {R"("Point", "coordinates": [1])", "a position must start with two"},
           {R"("Point", "coordinates": [1, 2], "coordinates": [3, 4])",
            "\"coordinates\" comes twice"},
           {R"("Feature", "geometry": null)", "a geometry must not have \"geometry\""},
           {R"("Circle")", "\"Circle\" is not a type"},
           {R"("Point")", "\"coordinates\" is missing"}}) {
    const std::string text =
        R"({"type": "FeatureCollection", "features": [{"geometry": null}, {"geometry": {"type": )" +
        geometry + "}}]}";
    EXPECT_THAT(complaint_of([&] { return read_geojson(text); }),
                HasSubstr("features[1]: " + cause));
  }
}

TEST(GeoJson, BadSyntaxIsNamedWithItsPlace) {
  EXPECT_THAT(complaint_of([] { return read_geojson("{\n  \"type\": Point}"); }),
              HasSubstr("line 2, column 11: invalid value at \"Point}\""));
  for (const std::string text : {"\xFF", "\\uDC00"}) {
    EXPECT_THAT(complaint_of([&] { return read_geojson(R"({"id": ")" + text + "\"}"); }),
                testing::AnyOf(HasSubstr("is not UTF-8"), HasSubstr("surrogate")));
  }
}

TEST(GeoJson, AFileCutShortIsRefusedByName) {
  const ScratchFolder folder;
  const std::string file = folder.write("cut.GeoJSON", R"({"type": "LineString", "coord)");
  EXPECT_THAT(complaint_of([&] { return formats::read_line_work(file); }),
              HasSubstr("cut.GeoJSON: the file is cut short"));
}

TEST(Csv, TheWaysThatPeopleSaveItGiveTheSameSegments) {
  const std::string plain = "0.5,1,2,3\n4,5,6,-7.125\n";
  for (const std::string& text : std::vector<std::string>{
           plain, as_windows_saves("x1,y1,x2,y2\n" + plain), replaced(plain, "\n", "\r"),
           replaced(plain, ",", "\t"), replaced(plain, ",", " , "),
           "Survey, 2024\n\nx1,y1,x2,y2,\n0.5,1,2,3,\n,,,,\nx1,y1,x2,y2\n4,5,6,-7.125",
           "sep=,\nYear,2024\n" + plain, "sep=;\nX1;Y1;X2;Y2\n0,5;1;2;3\n4;5;6;-7,125\n",
           "name,X 2,y_2,x1,y1\n\"a, \"\"b\"\"\nc\",2,3,\"0.5\",1\n5\" pipe,6,-7.125,4,5\n"}) {
    EXPECT_THAT(read_csv(text).segments.coords(), ElementsAre(0.5, 1, 2, 3, 4, 5, 6, -7.125))
        << text;
  }
}

TEST(Csv, WhatIsWrongOrAmbiguousIsRefusedWithItsLine) {
  for (const auto& [text, cause] : std::vector<std::array<std::string, 2>>{
           {"0,0,1,1\n\n0,0,1,abc\n", "line 3: y2 is \"abc\""},
           {"0,0,1,1\n0,0,1", "line 2: y2 is \"\""},
           {"0,0,1,1\n0,5,0,1,1\n", "line 2: expected 4 columns, but found 5"},
           {"0,0,1,1\n\"0,0,1,1\n", "line 2: a quotation mark is never closed"},
           {"0,0,1,\"1,234\"\n", "line 1: \"1,234\" could be a decimal or thousands"},
           {"0;0;1;1.234\n", "line 1: \"1.234\" could be a decimal or thousands"},
           {"0;0;0,5;1\n0;0;1.234;1\n", "line 2: \"1.234\" differ in their decimal mark"},
           {"0,0,abc,1\n0,0,1,1\n", "expected a header"},
           {"id,x1,y1,x2,y2\na,0,0,1,1\nTotal:,0,0,1,1\n",
            "line 3: this looks like a row of totals"},
           {"0,0\n0,0,1,1\n", "expected a header"},
           {"id,x,y,z\n1,2,3,4\n", "expected a header"},
           {"x1,y1,x2,y2,X1\n", "two columns are called x1"}}) {
    const std::string_view bytes = text;
    EXPECT_THAT(complaint_of([&] { return read_csv(bytes); }), HasSubstr(cause));
  }
}

TEST(Csv, TheDecimalMarkSettlesWhatCouldBeThousands) {
  const std::string commas = "10,125;10,250;1;2\n";
  EXPECT_THAT(complaint_of([&] { return read_csv(commas); }), HasSubstr("--decimal-mark comma"));
  EXPECT_THAT(read_csv(commas, {.decimal_mark = ','}).segments.coords(),
              ElementsAre(10.125, 10.25, 1, 2));
  EXPECT_THAT(read_csv("1.125;0;1;2\n", {.decimal_mark = '.'}).segments.coords(),
              ElementsAre(1.125, 0, 1, 2));
  EXPECT_THAT(complaint_of([&] { return read_csv(commas, {.decimal_mark = '.'}); }),
              HasSubstr("line 1: x1 is \"10,125\", but --decimal-mark is point"));
}

TEST(Csv, APointThatCouldBeThousandsIsReadWithANoticeBetweenTabsOrBars) {
  for (const char* text : {"0\t0\t1.000\t900\n", "0|0|1.000|900\n"}) {
    const auto lines = read_csv(text);
    EXPECT_THAT(lines.segments.coords(), ElementsAre(0, 0, 1, 900));
    EXPECT_THAT(lines.notices, ElementsAre(HasSubstr("\"1.000\" could be a decimal or thousands")));
    EXPECT_THAT(read_csv(text, {.decimal_mark = '.'}).notices, ElementsAre());
  }
  for (const char* text : {"0,0,1.000,900\n", "0|0.5|1.000|900\n"}) {
    EXPECT_THAT(read_csv(text).notices, ElementsAre()) << text;
  }
}

TEST(Csv, AFirstRowThatCouldNumberTheColumnsIsReadWithANotice) {
  const auto lines = read_csv("0,1,2,3\n0.0,0.0,4.0,4.0\n");
  EXPECT_THAT(lines.segments.coords(), ElementsAre(0, 1, 2, 3, 0, 0, 4, 4));
  EXPECT_THAT(lines.notices, ElementsAre(HasSubstr("the first row, 0,1,2,3, is read as data")));
  for (const char* text : {"x1,y1,x2,y2\n0,1,2,3\n", "0,1,2,4\n0,1,2,3\n"}) {
    EXPECT_THAT(read_csv(text).notices, ElementsAre()) << text;
  }
  EXPECT_THAT(formats::read_points(ScratchFolder().write("p.csv", "0,1,2\n4,5,6\n")).notices,
              ElementsAre(HasSubstr("call the columns x,y,z")));
}

TEST(Csv, ARowOfTotalsHasBothTheLabelAndTheSums) {
  const std::string above = "name,x1,y1,x2,y2\na,0.33,0,4,4\nb,0.33,4,4,0\n";
  for (const char* row : {"Total,0,0,4,4", "Sumé,0.66,4,8,4", "c,0.66,4,8,4", "Sum,0.66,4,8,5"}) {
    EXPECT_EQ(read_csv(above + row).segments.coords_size(), 12) << row;
  }
  EXPECT_EQ(read_csv("owner,x1,y1,x2,y2\nTotal,0,0,0,0\n").segments.coords_size(), 4);
  for (const char* row : {"Sum,0.66,4,8,4", "Grand total,0.67,4,8,4"}) {
    EXPECT_THAT(complaint_of([&] { return read_csv(above + row); }),
                HasSubstr("line 4: this looks like a row of totals"));
  }
}

TEST(Csv, AHeaderMayHaveUnits) {
  const auto lines = read_csv("Y1 (m),X1 (m),X2 [m],Y2(m),Z1 (m)\n2,1,3,4,9\n");
  EXPECT_THAT(lines.segments.coords(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(lines.left_out, ElementsAre(Pair("height column", 1)));
  EXPECT_THAT(read_csv("x1 (ft),x(1),y1,x2,y2\n9,1,2,3,4\n").segments.coords(),
              ElementsAre(1, 2, 3, 4));
}

TEST(Csv, AStrayQuotationMarkCannotSwallowRows) {
  for (const char* text : {"id,x1,y1,x2,y2\n\"a,0,0,1,1\nb,2,2,3,3\n\"c\",4,4,5,5\n",
                           "id,x1,y1,x2,y2\n\"5\" pipe,0,0,1,1\n\"c\",4,4,5,5\n",
                           "x1,y1,x2,y2,id\n0,0,1,1,\"\n2,2,3,3,\"\n",
                           "x1;y1;id;x2;y2\n0;0,5;\"a;1;1,5\n2;2,5;5\";3;3,5\n"}) {
    EXPECT_THAT(complaint_of([&] { return read_csv(text); }), HasSubstr("line 2: a quotation mark"))
        << text;
  }
}

TEST(Csv, QuotedCellsMayStandBetweenSemicolons) {
  EXPECT_THAT(read_csv("\"id\";x1;y1;x2;y2\n\"a\";1;2;3;4\n").segments.coords(),
              ElementsAre(1, 2, 3, 4));
}

TEST(Points, AreTheRowsOfACsvFileOrTheVerticesOfAPlyFile) {
  const ScratchFolder folder;
  for (const auto& [name, text] : std::vector<std::array<std::string, 2>>{
           {"p.csv", "1,2,3\n4,5,0.5\n"},
           {"p.CSV", as_windows_saves("Probes\nid;Z;X;Y\na;3;1;2\nb;0,5;4;5\n")},
           {"p.ply",
            "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
            "property float z\nend_header\n1 2 3\n4 5 0.5\n"}}) {
    EXPECT_THAT(formats::read_points(folder.write(name, text)).coords,
                ElementsAre(1, 2, 3, 4, 5, 0.5));
  }
}

TEST(Points, AFileThatIsWrongOrAmbiguousIsRefused) {
  const ScratchFolder folder;
  for (const auto& [name, text, cause] : std::vector<std::array<std::string, 3>>{
           {"p.csv", "1,2,3,4\n", "a header with the columns x, y and z, or 3 numbers"},
           {"p.csv", "1,2,3\n4,5\n", "line 2: z is"},
           {"p.csv", "x,y,z\n", "has no points"},
           {"p.csv", "1,2,3e31\n", "a point has the number 3e+31"},
           {"p.csv", "x,y,z,id\n0,0,1,\"\n2,2,3,\"\n", "line 2: a quotation mark"},
           {"p.las", "1,2,3\n", "must end in .csv, .tsv, .ply or .xyz"}}) {
    const std::string file = folder.write(name, text);
    EXPECT_THAT(complaint_of([&] { return formats::read_points(file); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace hitscan::test
