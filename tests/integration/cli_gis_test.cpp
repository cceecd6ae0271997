// Shapefile, GeoPackage and DXF, through the ogr2ogr on the PATH.

#include <fmt/format.h>

#include "client/formats/lines/line_work.h"
#include "tests/integration/cli_fixture.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

using testing::AllOf;
using testing::ElementsAreArray;
using testing::HasSubstr;
using testing::Not;

std::string collection(const std::string& crs, const std::string& features) {
  return fmt::format(
      R"({{"type":"FeatureCollection",{}"features":[{}]}})",
      crs.empty() ? "" : R"("crs":{"type":"name","properties":{"name":")" + crs + "\"}},",
      features);
}

std::string line(const std::string& properties, const std::string& coordinates) {
  return fmt::format(R"({{"type":"Feature","properties":{{{}}},)"
                     R"("geometry":{{"type":"LineString","coordinates":[{}]}}}})",
                     properties, coordinates);
}

class Gis : public Cli {
 protected:
  std::string path_of(const std::string& name) const { return folder.path() / name; }

  /// The GeoJSON that comes back from a file of this name.
  std::string through(const std::string& name, const std::string& geojson) const {
    output_of({"split", folder.write("in.geojson", geojson), "--output", path_of(name)});
    return output_of({"split", path_of(name), "--format", "geojson"});
  }

  const std::string cross = line("", "[0,0],[4,0]") + ',' + line("", "[2,-1],[2,1]");
};

class EachGisFormat : public Gis, public testing::WithParamInterface<std::string> {};
INSTANTIATE_TEST_SUITE_P(Out, EachGisFormat, testing::Values("-a b.shp", "-a b.gpkg"),
                         [](const auto& each) { return each.param.substr(5); });

TEST_P(EachGisFormat, KeepsEveryBitOfTheCoordinates) {
  Random random(1);
  std::vector<double> ys = {0.1 + 0.2, 0.09999999999999999, 500000.0000000001, 1e30, 5e-324, 1e-7};
  while (ys.size() < 200) ys.push_back(std::ldexp(random.real(-1, 1), random.integer(-60, 60)));
  std::string positions;
  std::vector<double> coords;
  for (const double y : ys) {
    positions += fmt::format("{0}[{1},{2},{2}]", coords.empty() ? "" : ",", coords.size(), y);
    coords.insert(coords.end(), {static_cast<double>(coords.size()), y});
  }
  const auto back = formats::read_geojson(through(GetParam(), collection("", line("", positions))),
                                          {.keep_attributes = true});
  EXPECT_THAT(back.segments.coords(), ElementsAreArray(coords));
  EXPECT_THAT(back.heights, ElementsAreArray(ys));
  EXPECT_EQ(back.crs, "");
}

TEST_P(EachGisFormat, KeepsAttributes) {
  const std::string properties =
      R"("name":"Stra\u00dfe; $(x) y","fid":7,"geom":"a","width":0.1,"built":"2020/01/02")";
  EXPECT_THAT(through(GetParam(), collection("", line(properties, "[0,0],[4,0]") + ',' + cross)),
              HasSubstr("\"name\":\"Stra\u00dfe; $(x) y\","
                        R"("fid":7,"geom":"a","width":0.1,"built":"2020/01/02")"));
}

TEST_P(EachGisFormat, KeepsTheReferenceSystemWithOrWithoutACode) {
  EXPECT_THAT(through(GetParam(), collection("EPSG:27700", cross)), HasSubstr("EPSG::27700"));
  EXPECT_THAT(through(GetParam(), collection("", cross)), HasSubstr("CRS84"));
  const std::string own =
      through(GetParam(), collection("+proj=tmerc +lon_0=11.5 +ellps=GRS80", cross));
  EXPECT_THAT(through(GetParam(), own), AllOf(HasSubstr("PROJCS["), HasSubstr("11.5")));
  EXPECT_THAT(through(GetParam(), collection("", line("", "[0,0],[9000,0]"))),
              Not(HasSubstr("crs")));
  EXPECT_THAT(hitscan({"split", folder.write("in.geojson", collection("/etc/a.prj", cross)),
                       "--output", path_of(GetParam())}),
              fails_with(1, "neither a code"));
}

TEST_P(EachGisFormat, HoldsContacts) {
  output_of({"segments", folder.write("in.geojson", collection("", cross)), "--output",
             path_of(GetParam())});
  EXPECT_THAT(formats::read_line_work(path_of(GetParam())).segments.coords(),
              testing::ElementsAre(2, 0, 2, 0));
}

TEST_P(EachGisFormat, WithoutGdalSaysWhatToInstall) {
  through(GetParam(), collection("", cross));
  const auto without_gdal = [&](Words arguments) {
    arguments.insert(arguments.begin(), {"/usr/bin/env", "PATH=/none", HITSCAN_PROGRAM});
    return run({arguments});
  };
  EXPECT_THAT(without_gdal({"split", path_of(GetParam())}), fails_with(1, "gdal-bin"));
  EXPECT_THAT(without_gdal({"split", path_of("in.geojson"), "--output", path_of(GetParam())}),
              fails_with(1, "gdal-bin"));
}

TEST_P(EachGisFormat, IsRefusedIfCutShort) {
  through(GetParam(), collection("", cross));
  const std::string whole = folder.read(GetParam());
  EXPECT_THAT(hitscan({"split", folder.write(GetParam(), whole.substr(0, whole.size() / 2))}),
              fails_with(1, "ogr2ogr"));
}

TEST_F(Gis, OneOfSeveralLayersIsChosenAndNoneIsOverwritten) {
  through("city.gpkg", collection("", cross));
  const std::string city = path_of("city.gpkg");
  const std::string river = folder.write("r.geojson", collection("", line("", "[1,-5],[1,5]")));
  ASSERT_EQ(run({{"/usr/bin/env", "ogr2ogr", "-update", city, river, "-nln", "a \"river"}}).status,
            0);
  EXPECT_THAT(hitscan({"split", city}), fails_with(1, R"(--layer from "a "river", "city")"));
  EXPECT_EQ(output_of({"segments", city, city, "--layer", "a \"river,city", "--summary"}),
            "1 segment against 4: 1 CROSS, 0 TOUCH, 0 JOIN, 0 OVERLAP\n");
  EXPECT_THAT(hitscan({"split", river, "--output", city}), fails_with(1, "would be lost"));
}

TEST_F(Gis, ADrawingGivesItsLinesByLayerWithoutItsText) {
  const auto entity = [](const char* type, const char* handle, const char* layer,
                         const char* rest) {
    return fmt::format("0\n{}\n5\n{}\n8\n{}\n{}", type, handle, layer, rest);
  };
  const std::string plan = folder.write(
      "plan.dxf",
      "0\nSECTION\n2\nENTITIES\n" +
          entity("LINE", "A1", "wall's", "10\n0\n20\n0\n11\n0.30000000000000004\n21\n0\n") +
          entity("LINE", "A2", "pipes", "10\n0.1\n20\n-1\n11\n0.1\n21\n1\n") +
          entity("TEXT", "A3", "pipes", "10\n0.2\n20\n0\n40\n1\n1\nHall\n") +
          "0\nENDSEC\n0\nEOF\n");
  const Outcome all = hitscan({"segments", plan});
  EXPECT_THAT(all.out, AllOf(HasSubstr("feature 0 (A1, wall's)  feature 1 (A2, pipes)"),
                             HasSubstr("2 segments: 1 CROSS, 0 TOUCH")));
  EXPECT_THAT(all.err, HasSubstr("left out 1 annotation"));
  EXPECT_THAT(output_of({"split", plan, "--layer", "wall's", "--format", "csv"}),
              HasSubstr("(0 0,0.30000000000000004 0)"));
  EXPECT_THAT(hitscan({"split", plan, "--layer", "roof"}), fails_with(1, "on the layer \"roof\""));
}

TEST_F(Gis, AShapefilesSidecarsAreNeitherOverwrittenNorMissedInSilence) {
  through("y.shp", collection("", line(R"("name":"a")", "[0,0],[4,0]")));
  const std::string input = path_of("y.shp");
  EXPECT_THAT(hitscan({"split", input, "--output", path_of("y.SHP")}), fails_with(2, "parts of"));
  EXPECT_THAT(hitscan({"split", input, "--format", "shp", "--output", path_of("y")}),
              fails_with(2, "must end in .shp"));
  const std::string table = folder.read("y.dbf");
  folder.write("y.dbf", table.substr(0, table.size() - 4));
  EXPECT_THAT(hitscan({"split", input}), fails_with(1, "y.dbf, is cut short"));
  std::filesystem::remove(path_of("y.dbf"));
  EXPECT_THAT(hitscan({"split", input}).err, HasSubstr("no attributes"));
}

/// DXF, from its codes and values with spaces between them.
std::string drawing(std::string words) {
  std::ranges::replace(words, ' ', '\n');
  return words + "\n0\nEOF\n";
}

TEST_F(Gis, ADrawingsBlocksKeepTheirLayersAndWhatIsNotDrawnIsLeftOut) {
  const std::string plan = folder.write(
      "plan.dxf",
      drawing("0 SECTION 2 HEADER 9 $ACADVER 1 AC1027 9 $DWGCODEPAGE 3 ANSI_1252 0 ENDSEC "
              "0 SECTION 2 TABLES 0 TABLE 2 LAYER 0 LAYER 2 old 70 1 62 7 0 ENDTAB 0 ENDSEC "
              "0 SECTION 2 BLOCKS 0 BLOCK 2 door 0 LINE 8 T\u00fcr 10 0 20 0 11 1 21 0 "
              "0 LINE 8 swing 10 0 20 0 11 0 21 1 0 ENDBLK 0 ENDSEC 0 SECTION 2 ENTITIES "
              "0 INSERT 8 0 2 door 10 5 20 0 0 LINE 8 old 10 0 20 0 11 9 21 9 "
              "0 XLINE 8 0 10 0 20 0 11 1 21 0 0 ENDSEC"));
  const Outcome all = hitscan({"segments", plan});
  EXPECT_THAT(all.out, HasSubstr("2 segments:"));
  EXPECT_THAT(all.err, AllOf(HasSubstr("hidden line"), HasSubstr("XLINE")));
  EXPECT_THAT(output_of({"split", plan, "--layer", "T\u00fcr", "--format", "csv"}),
              AllOf(HasSubstr("(5 0,6 0)"), Not(HasSubstr("5 1"))));
  EXPECT_THAT(output_of({"split", plan, "--layer", "old", "--format", "csv"}), HasSubstr("9 9"));
}

TEST_F(Gis, AFileOfAnotherFormatIsNotFollowedToOtherFiles) {
  const std::string other = folder.write("other.geojson", collection("", cross));
  const std::string link = fmt::format(
      R"(<OGRVRTDataSource><OGRVRTLayer name="entities"><SrcDataSource>{}</SrcDataSource>)"
      "<SrcLayer>other</SrcLayer></OGRVRTLayer></OGRVRTDataSource>",
      other);
  folder.write("link.shx", "");
  EXPECT_THAT(hitscan({"split", folder.write("link.shp", link)}), fails_with(1, "ogr2ogr"));
}

}  // namespace
}  // namespace hitscan::test
