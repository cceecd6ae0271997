// Callers who take too much time, are too many, or go away.

#include <deque>
#include <thread>

#include "tests/integration/heavy_requests.h"
#include "tests/integration/raw_stream.h"
#include "tests/integration/served.h"

namespace hitscan::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class Impatient : public Served {
 protected:
  Impatient() : Served({"--max-query-time", "0.5", "--max-stall-time", "0.5"}) {}
};

TEST_F(Impatient, EndsAQueryThatWorksTooLong) {
  client.upload_scene(thicket(50'000));
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "--max-query-time",
                         [&] { client.render(largest_picture(), ignore); }));
}

TEST_F(Impatient, EndsAnUploadThatStallsAndOneThatTrickles) {
  RawStream stalled(server.address(), upload_path);
  RawStream trickle(server.address(), upload_path);
  stalled.write(dust(1, "stalled"));
  for (int part = 0; part < 1000 && trickle.write(""); ++part) std::this_thread::sleep_for(20ms);
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "stalled", [&] { trickle.finish(); }));
  EXPECT_FALSE(stalled.read());
  EXPECT_THAT(client.list_scenes({}).scenes(), testing::IsEmpty());
}

TEST_F(Impatient, LetsAnUploadThatKeepsPaceTakeLonger) {
  RawStream upload(server.address(), upload_path);
  const v1::UploadSceneRequest part = dust(2000, "");
  for (int i = 0; i < 40; ++i) {
    upload.write(part);
    std::this_thread::sleep_for(25ms);
  }
  upload.finish();
  EXPECT_EQ(client.get_scene({}).scene().triangle_count(), 80'000);
}

TEST_F(Impatient, EndsAStreamThatIsNotRead) {
  edit("");
  RawStream unread(server.address(), render_path);
  unread.write(largest_picture());
  EXPECT_THAT(server.wait_for_log("Render DEADLINE_EXCEEDED"), HasSubstr("stalled"));
}

class Overload : public Served {
 protected:
  Overload() : Served({"--log-level", "debug"}) {}
};

// Left to run, each of these would take hours.
TEST_F(Overload, WorkStopsOnceItsDeadlinePassesOrItsCallerLeaves) {
  client.upload_scene(thicket(50'000));
  v1::CastRaysRequest batch;
  for (int i = 0; i < 6 * 500'000; ++i) batch.add_rays(i % 6 == 5 ? -1 : 0);
  const Client hurried({.address = server.address(), .timeout = 1s});
  EXPECT_TRUE(fails_with(grpc::DEADLINE_EXCEEDED, "", [&] { hurried.cast_rays(batch); }));
  EXPECT_THAT(server.wait_for_log("/CastRays "), testing::Not(HasSubstr("--max-query-time")));
  {
    RawStream leaving(server.address(), render_path);
    leaving.write(largest_picture());
    client.get_scene({});
  }
  EXPECT_THAT(server.wait_for_log("/Render "), HasSubstr("CANCELLED"));
}

TEST_F(Overload, StalledCallsOfAnyNumberLeaveRoomForPicks) {
  edit("put_objects {id: 'ball' sphere {center {z: -5} radius: 1}}");
  std::deque<RawStream> stalled;
  for (int i = 0; i < 1500; ++i) {
    stalled.emplace_back(server.address(),
                         i % 3 == 0 ? upload_path : "/hitscan.v1.QueryService/PickRay");
    if (i % 50 != 0) continue;
    ASSERT_EQ(client.pick_ray(Text(plain_camera + "x: 400 y: 400")).hits_size(), 1) << i;
  }
  EXPECT_TRUE(fails_with(grpc::RESOURCE_EXHAUSTED, "512 open calls", [&] { stalled[1].finish(); }));
}

TEST_F(Overload, LongCallsPastTheirLimitAreTurnedAway) {
  std::deque<RawStream> uploads;
  for (int i = 0; i < 257; ++i) uploads.emplace_back(server.address(), upload_path);
  EXPECT_THAT(server.wait_for_log("UploadScene RESOURCE_EXHAUSTED"), HasSubstr("limit of 256"));
  int refused = 0;
  for (RawStream& upload : uploads) {
    upload.write("");
    refused += fails_with(grpc::RESOURCE_EXHAUSTED, "", [&] { upload.finish(); }) ? 1 : 0;
  }
  EXPECT_EQ(refused, 1);
}

}  // namespace
}  // namespace hitscan::test
