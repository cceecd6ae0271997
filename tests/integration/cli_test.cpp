#include <csignal>

#include "tests/integration/cli_fixture.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const std::string ball = R"({"id": "ball", "sphere": {"radius": 1}})";

TEST_F(Cli, EveryCommandHasHelpWithAnExample) {
  for (const std::string command :
       {"load", "export", "pick", "cast", "select", "closest", "sweep", "overlaps", "clashes",
        "section", "render", "segments", "split", "list", "edit", "show", "delete", "health"}) {
    EXPECT_THAT(output_of({command, "--help"}), HasSubstr("Example:\n  hitscan " + command));
    EXPECT_THAT(output_of({"--help"}), HasSubstr("\n  " + command));
  }
}

TEST_F(Cli, WrongUsageExitsWithTwoAndNamesTheFault) {
  for (const auto& [arguments, cause] : std::vector<std::pair<Words, std::string>>{
           {{}, "name a command"},
           {{"lod", "m.obj"}, "\"lod\" is not a command"},
           {{"pick", "1", "2", "--layers", "18446744073709551616"}, "64 bits"},
           {{"pick", "1", "2", "--layers", "0x10000000000000000"}, "64 bits"},
           {{"pick", "1", "2", "--max-distance", "nan"}, "--max-distance"},
           {{"pick", "1"}, "Y is required"},
           {{"pick", "1", "abc"}, "\"abc\" is not a finite number"},
           {{"pick", "1", "2", "--size", "800"}, "--size"},
           {{"pick", "1", "2", "--detail", "fine"}, "bounding-box"},
           {{"pick", "1", "2", "--max-hits", "0"}, "--max-hits"},
           {{"pick", "1", "2", "--layers", "-1"}, "--layers"},
           {{"pick", "1", "2", "--camera", "c.json", "--eye", "0,0,1"}, "excludes"},
           {{"pick", "1", "2", "--eye", "0,0,1", "--target", "0,0,1"}, "the same point"},
           {{"cast", "--origin", "0,0", "--direction", "0,0,1"}, "is not 3 numbers"},
           {{"pick", "1", "2", "--radius", "-1"}, "is not 0 or more"},
           {{"pick", "1", "2", "--snap", "vertex,face"}, "is not one of edge, vertex"},
           {{"pick", "1", "2", "--crease-angle", "30"}, "requires --snap"},
           {{"pick", "1", "2", "--camera", "c.json", "--camera-node", "1"}, "needs a glTF file"},
           {{"select", "1,2"}, "a rectangle needs 2"},
           {{"select", "1", "2", "3", "4"}, "is not 2 numbers"},
           {{"closest"}, "name a point"},
           {{"closest", "0,0,0", "--points", "p.csv"}, "excludes"},
           {{"show", "--groups", "--group", "g"}, "excludes"},
           {{"edit", "--hide"}, "name an --object or a --group"},
           {{"edit", "--object", "a"}, "name a change"},
           {{"edit", "--object", "a", "--hide", "--show"}, "excludes"},
           {{"edit", "--group", "g", "--set-transform", "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1"},
            "takes no --group"},
           {{"load", "a.hitscan", "--group", "g"}, "its own groups"},
           {{"segments"}, "name a file"},
           {{"segments", "a.csv", "b.csv", "c.csv"}, "FILE"},
           {{"segments", "a.csv", "--pairwise"}, "needs two files"},
           {{"segments", "--pair", "0,0,1,1"}, "--pair"},
           {{"load", "a.obj", "b.obj", "--name", "x"}, "one file"},
           {{"load", "a.hitscan", "b.obj"}, "by itself"},
           {{"export", "a.obj"}, "must end in .hitscan"},
           {{"delete"}, "name the scene"},
           {{"delete", ""}, "empty"}}) {
    EXPECT_THAT(hitscan(arguments), fails_with(2, cause));
  }
}

TEST_F(Cli, AnEmptyTlsFileIsNotTakenForNoTls) {
  EXPECT_THAT(hitscan({"list", "--tls-ca", ""}), fails_with(1, "No such file"));
}

TEST_F(Cli, WithNoServerItNamesTheAddressAndHowToStartOne) {
  server.signal(SIGTERM);
  server.wait();
  for (const Words& arguments : std::vector<Words>{
           {"list"}, {"health"}, {"segments", "--json", "--pair", "0,0,1,1", "0,1,1,0"}}) {
    const Outcome outcome = hitscan(arguments);
    EXPECT_THAT(outcome, fails_with(1, "no server answers at " + server.address()));
    EXPECT_THAT(outcome.err, HasSubstr("`hitscan-server`"));
  }
}

TEST_F(Cli, HealthSucceedsWhileTheServerServes) {
  EXPECT_EQ(output_of({"health"}), "SERVING\n");
  EXPECT_EQ(output_of({"health", "--json"}), "{\"status\":\"SERVING\"}\n");
}

TEST_F(Cli, AProxyInTheEnvironmentIsNotUsed) {
  // The server itself is no proxy, so a call sent through it would fail.
  const Words proxy = {"grpc_proxy=http://" + server.address(), "no_grpc_proxy=none.invalid"};
  EXPECT_EQ(hitscan({"health"}, proxy).status, 0);
}

TEST_F(Cli, GlobalFlagsComeBeforeOrAfterTheCommandAndBeatTheEnvironment) {
  const std::string file = folder.write("e.json", R"({"putObjects": [)" + ball + "]}");
  hitscan({"load", file}, {"HITSCAN_SCENE=a"});
  hitscan({"--scene", "b", "load", file}, {"HITSCAN_SCENE=x"});
  hitscan({"load", file, "--scene", "c"}, {"HITSCAN_SCENE=x"});
  EXPECT_EQ(run({{HITSCAN_PROGRAM, "list", "--server", server.address()}}).out,
            "SCENE  OBJECTS  GROUPS  MESHES  TRIANGLES  LINES  POINTS\n"
            "a      1        0       0       0          0      0\n"
            "b      1        0       0       0          0      0\n"
            "c      1        0       0       0          0      0\n");
  EXPECT_EQ(output_of({"--json", "list"}), output_of({"list", "--json"}));
  EXPECT_EQ(json_of<v1::ListScenesResponse>({"list"}).scenes_size(), 3);
}

TEST_F(Cli, ShowGivesTheSceneAndItsObjects) {
  put(ball + R"(, {"id": "lid", "box": {"min": {}, "max": {}}, "hidden": true, "layers": 6})");
  EXPECT_EQ(json_of<v1::GetSceneResponse>({"show"}).scene().object_count(), 2);
  EXPECT_THAT(output_of({"show", "default"}),
              testing::EndsWith("OBJECT  SHAPE\n"
                                "ball    sphere\n"
                                "lid     box     hidden  layers 0x6\n"));
  EXPECT_THAT(hitscan({"show", "elsewhere"}), fails_with(1, "elsewhere"));
}

TEST_F(Cli, ShowJoinsAllPages) {
  std::string objects = ball;
  for (int i = 0; i < 10'000; ++i) {
    objects += R"(, {"sphere": {}, "id": ")" + std::to_string(i) + "\"}";
  }
  put(objects);
  const auto list = json_of<v1::ListObjectsResponse>({"show", "--objects"});
  EXPECT_EQ(list.objects_size(), 10'001);
  EXPECT_EQ(list.next_page_token(), "");
}

TEST_F(Cli, DeleteRemovesAllTheNamedObjectsOrNoneOrElseTheScene) {
  put(ball + R"(, {"id": "a", "sphere": {}}, {"id": "b", "sphere": {}})");
  EXPECT_THAT(hitscan({"delete", "--object", "a", "--object", "z"}),
              fails_with(1, "no object \"z\""));
  EXPECT_EQ(output_of({"delete", "--object", "a", "--object", "b"}),
            "Deleted 2 objects from default\n");
  EXPECT_THAT(object_ids(), ElementsAre("ball"));
  EXPECT_THAT(output_of({"delete", "default", "--json"}),
              testing::MatchesRegex("[{]\"revision\":\"[0-9]+\"[}]\n"));
  EXPECT_THAT(hitscan({"delete", "--scene", "default"}), fails_with(1, "default"));
}

TEST_F(Cli, IdsAndMetadataCannotDriveATerminal) {
  put(R"({"id": "a\u001b[2J", "sphere": {"radius": 1}, "metadata": {"k\u001b": "\u009b1m"},
          "groups": ["g\u001b[2J"]})");
  for (const Words& arguments :
       std::vector<Words>{{"show"},
                          {"show", "--objects", "--json"},
                          {"pick", "400", "300"},
                          {"pick", "400", "300", "--explain", "--layers", "2"},
                          {"select", "0,0", "800,600"},
                          {"closest", "0,0,0"},
                          {"show", "--groups"},
                          {"pick", "400", "300", "--json"},
                          {"show", "\x1b[2J"}}) {
    const Outcome outcome = hitscan(arguments);
    const std::string text = outcome.out + outcome.err;
    EXPECT_THAT(text, HasSubstr("[2J"));
    EXPECT_THAT(text, Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\u009b"))));
  }
}

TEST_F(Cli, TheSampleProgramPicksAndIntersects) {
  EXPECT_EQ(run({{HITSCAN_QUICKSTART_PROGRAM, server.address()}}).out,
            "ball at distance 4\nball at distance 6\nwall at distance 7\nCONTACT_CROSS at 2, 2\n");
}

TEST_F(Cli, TheEnvironmentCannotNameASceneToDelete) {
  put(ball);
  EXPECT_THAT(hitscan({"delete"}, {"HITSCAN_SCENE=default"}), fails_with(2, "name the scene"));
  EXPECT_THAT(object_ids(), ElementsAre("ball"));
  EXPECT_EQ(hitscan({"--scene", "default", "delete"}, {"HITSCAN_SCENE=x"}).status, 0);
}

TEST_F(Cli, TheWidestFilterLetsEverythingThrough) {
  put(ball);
  EXPECT_THAT(
      output_of({"pick", "400", "300", "--max-distance", "inf", "--layers", "0xFFFFFFFFFFFFFFFF"}),
      HasSubstr("ball"));
}

}  // namespace
}  // namespace hitscan::test
