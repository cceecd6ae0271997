#include <zip.h>

#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;

const std::string three_mf_model = R"(<?xml version="1.0" encoding="UTF-8"?>
<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"
       xmlns:b="http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02">
  <resources>
    <object id="1" name="Tür"><mesh>
      <vertices>
        <vertex x="4500000.123" y="0" z="0"/><vertex x="4500000.127" y="0" z="0"/>
        <vertex x="4500000.127" y="0.004" z="0"/><vertex x="4500000.123" y="0.004" z="0"/>
      </vertices>
      <triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="0" v2="2" v3="3"/></triangles>
    </mesh></object>
    <object id="2"><components>
      <component objectid="1" transform="0 1 0 -1 0 0 0 0 1 1 0 0"/>
    </components></object>
  </resources>
  <build><item objectid="2" transform="2 0 0 0 1 0 0 0 1 0 0 5400000.001"/><item objectid="1"/></build>
</model>
)";

std::string three_mf_of(const std::string& model) {
  const std::string relationships = R"(<Relationships><Relationship Target="/3D/My%20part.model"
      Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)";
  const ScratchFolder folder;
  zip_t* const archive = zip_open((folder.path() / "zip").c_str(), ZIP_CREATE, nullptr);
  const auto add = [&](const char* name, const std::string& bytes) {
    const auto index =
        zip_file_add(archive, name, zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
    zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 1);
  };
  add("_rels/.rels", relationships);
  add("3d/my part.model", model);
  EXPECT_EQ(zip_close(archive), 0);
  return folder.read("zip");
}

TEST(ThreeMf, DoublesAndComponentsSurvive) {
  for (const std::string& text : {three_mf_model, as_windows_saves(three_mf_model)}) {
    const auto model = model_from("m.3mf", three_mf_of(text));
    ASSERT_THAT(object_ids(model), ElementsAre("m.3mf/Tür", "m.3mf/Tür#2"));
    ASSERT_EQ(model.edit.put_meshes_size(), 1);
    EXPECT_THAT(model.edit.put_meshes(0).positions(), is_the_far_square());
    EXPECT_THAT(model.edit.put_meshes(0).indices(), ElementsAre(0, 1, 2, 0, 2, 3));
    EXPECT_THAT(placed(model.edit.put_objects(0), {1, 3, 0}), ElementsAre(-4, 1, 5400000.001));
    EXPECT_THAT(model.left_out, IsEmpty());
  }
}

TEST(ThreeMf, AnObjectMayBeInAnotherPartOrHaveNoName) {
  EXPECT_THAT(object_ids(model_from("m.3mf", seed_file("3mf/parts.3mf"))), ElementsAre("m.3mf/a"));
  EXPECT_THAT(object_ids(model_from("m.3mf", three_mf_of(replaced(three_mf_model, "Tür", "")))),
              ElementsAre("m.3mf/object1", "m.3mf/object1#2"));
}

TEST(ThreeMf, WhatIsLeftOutIsCounted) {
  const std::string more = R"(<b:beamlattice/></mesh></object><object id="3"><mesh></mesh>)";
  EXPECT_THAT(model_from("m.3mf", three_mf_of(replaced(three_mf_model, "</mesh>", more))).left_out,
              ElementsAre(Pair("beam lattice", 1), Pair("unplaced mesh", 1)));
}

TEST(ThreeMf, AFaultIsNamed) {
  for (const auto& [from, to, cause] : std::vector<std::array<std::string, 3>>{
           {"<model ", "<model requiredextensions=\"b\" ",
            "needs the extension \"beamlattice/2017/02\""},
           {"v3=\"3\"", "v3=\"4\"", "a face uses vertex 4, but there are only 4"},
           {"v3=\"3\"", "", "a <triangle> has no v3"},
           {"0.004", "4mm", "\"4mm\" is not a finite number"},
           {"component objectid=\"1", "component objectid=\"2", "contains itself"},
           {"item objectid=\"1", "item objectid=\"7", "object 7 is used, but does not exist"},
           {"<item ", "<item p:path=\"/../x.model\" ", "the archive has no \"../x.model\""},
           {"1 1 0 0\"", "1\"", "needs 12 numbers, but has 9"},
           {"</model>", "", "cut short"}}) {
    EXPECT_THAT(complaint_about("m.3mf", three_mf_of(replaced(three_mf_model, from, to))),
                HasSubstr(cause));
  }
  EXPECT_THAT(complaint_about("m.3mf", three_mf_model), HasSubstr("not a zip archive"));
  EXPECT_THAT(complaint_about("m.3mf", replaced(seed_file("3mf/stored.3mf"), "x=\"1\"", "x=\"2\"")),
              HasSubstr("CRC error"));
}

TEST(ThreeMf, AnArchiveThatUnpacksOutOfAllProportionIsRefused) {
  EXPECT_THAT(complaint_about("m.3mf", three_mf_of(std::string(160 << 20, ' '))),
              HasSubstr("more than 100 times its size"));
}

TEST(ThreeMf, AnObjectOfTypeOtherIsNoPartOfTheSolid) {
  const auto model = model_from("m.3mf", three_mf_of(replaced(three_mf_model, R"(object id="2")",
                                                              R"(object id="2" type="other")")));
  EXPECT_THAT(object_ids(model), ElementsAre("m.3mf/Tür"));
  EXPECT_THAT(model.left_out, ElementsAre(Pair(R"("other" object)", 1)));
}

TEST(ThreeMf, AnAssemblyIsAGroupAndItsPartNumberMetadata) {
  const auto model =
      model_from("m.3mf", three_mf_of(replaced(three_mf_model, R"(object id="2")",
                                               R"(object id="2" name="Hinge" partnumber="H-7")")));
  EXPECT_THAT(model.edit.put_objects(0).groups(), ElementsAre("m.3mf/Hinge"));
  EXPECT_THAT(metadata_of(model.edit.put_objects(0)), ElementsAre(Pair("partnumber", "H-7")));
  EXPECT_THAT(model.edit.put_objects(1).groups(), IsEmpty());
}

}  // namespace
}  // namespace hitscan::test
