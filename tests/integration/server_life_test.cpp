#include <csignal>

#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

using ServerLife = Served;
using testing::HasSubstr;

TEST_F(ServerLife, IsHealthyAndListsItsServicesByReflection) {
  EXPECT_TRUE(client.is_serving());
  RawStream reflection(server.address(),
                       "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo");
  reflection.write("\x3a\x01*");  // list_services
  EXPECT_THAT(reflection.read().value(), testing::AllOf(HasSubstr("hitscan.v1.QueryService"),
                                                        HasSubstr("hitscan.v1.SceneService")));
  reflection.write("\x22\x17hitscan.v1.QueryService");  // file_containing_symbol
  EXPECT_THAT(reflection.read().value(), HasSubstr("StreamIntersections"));
}

TEST_F(ServerLife, FinishesARunningCallOnSigterm) {
  RawStream upload(server.address(), "/hitscan.v1.SceneService/UploadScene");
  const v1::UploadSceneRequest part = Text("edit {put_meshes {id: 'm'}}");
  upload.write(part);
  // Once a later call on the same connection is answered, the server has the upload.
  RawStream later(server.address(), "/hitscan.v1.SceneService/ListScenes");
  later.write("");
  later.finish();

  server.signal(SIGTERM);
  server.wait_for_log("stopping");
  EXPECT_TRUE(upload.write(part));
  EXPECT_NO_THROW(upload.finish());
  EXPECT_EQ(server.wait().status, 0);
}

TEST_F(ServerLife, SaysSoWhenItsPortIsTaken) {
  const Outcome second = run({{server_program(), "--in-memory", "--listen", server.address()}});
  EXPECT_EQ(second.status, 1);
  EXPECT_THAT(second.err, HasSubstr("cannot listen on " + server.address()));
}

TEST(ServerFlags, WrongUsageExitsWithTwo) {
  for (const std::string flag :
       {"--nonsense", "--threads=0", "--listen=localhost", "--listen=127.0.0.1:70000"}) {
    EXPECT_EQ(run({{server_program(), flag}}).status, 2) << flag;
  }
}

TEST(ServerFlags, CanComeFromTheEnvironment) {
  ServerProcess server({}, {"HITSCAN_DEMO=1", "HITSCAN_IN_MEMORY=true", "HITSCAN_THREADS=3"});
  EXPECT_THAT(server.err(), HasSubstr("with 3 threads"));
  const v1::CastRayResponse response =
      Client(server.address())
          .cast_ray(Text("scene: 'demo' ray {origin {y: 9 z: 1} direction {y: -1}}"));
  EXPECT_EQ(response.hits().at(0).object_id(), "plinth");
}

}  // namespace
}  // namespace hitscan::test
