// The ways in which a batch of rays can reach the server.

#include <gmock/gmock.h>
#include <google/protobuf/unknown_field_set.h>

#include <bit>
#include <csignal>
#include <filesystem>

#include "tests/integration/served.h"
#include "tests/support/random.h"

namespace hitscan::test {
namespace {

class PackedRays : public Served {
 protected:
  PackedRays() {
    v1::UpdateSceneRequest update;
    for (int i = 0; i < 500; ++i) {
      v1::Object& object = *update.mutable_edit()->add_put_objects();
      object.set_id(std::to_string(i));
      object.mutable_sphere()->set_radius(0.05);
      object.mutable_sphere()->mutable_center()->set_x(random.real(-1, 1));
      object.mutable_sphere()->mutable_center()->set_y(random.real(-1, 1));
    }
    client.update_scene(update);
  }

  /// Every number is a float, and every ray starts at (0.5, 0, 3).
  v1::CastRaysRequest random_rays(int count) {
    v1::CastRaysRequest request;
    for (int i = 0; i < count; ++i) {
      for (const double number : {0.5, 0.0, 3.0, random.real(-2, 1), random.real(-1, 1), -3.0}) {
        request.add_rays(static_cast<float>(number));
      }
    }
    return request;
  }

  std::string answer_to(const v1::CastRaysRequest& request) const {
    return client.cast_rays(request).SerializeAsString();
  }

  Random random{5};
};

TEST_F(PackedRays, AsFloatsOrFromOneOriginHaveTheAnswersOfDoubles) {
  for (const bool are_segments : {false, true}) {
    v1::CastRaysRequest doubles = random_rays(70'001);
    doubles.set_segments(are_segments);
    EXPECT_GT(client.cast_rays(doubles).hits().object_ids_size(), 100);
    for (const int form : {1, 2, 3}) {
      const bool as_floats = (form & 1) != 0;
      const bool from_one_origin = (form & 2) != 0;
      v1::CastRaysRequest request = from_one_origin ? Text("origin {x: 0.5 z: 3}") : Text("");
      request.set_segments(are_segments);
      for (int i = 0; i < doubles.rays_size(); ++i) {
        if (from_one_origin && i % 6 < 3) continue;
        as_floats ? request.add_float_rays(static_cast<float>(doubles.rays(i)))
                  : request.add_rays(doubles.rays(i));
      }
      EXPECT_TRUE(answer_to(request) == answer_to(doubles)) << form;
    }
  }
}

TEST_F(PackedRays, HaveObjectsNumberedInOrderOfFirstMentionAtAnySize) {
  // The last is too large to be read in gRPC's own buffers.
  for (const int count : {0, 1, 33, 5000, 400'000}) {
    const v1::HitColumns hits = client.cast_rays(random_rays(count)).hits();
    ASSERT_EQ(hits.objects_size(), count);
    int next = 0;
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(hits.objects(i) < 0, std::isinf(hits.distances(i)));
      ASSERT_LE(hits.objects(i), next);
      next += hits.objects(i) == next ? 1 : 0;
    }
    EXPECT_EQ(next, hits.object_ids_size());
  }
}

TEST_F(PackedRays, MayComeInSeveralFieldsOrUnpacked) {
  const v1::CastRaysRequest whole = random_rays(2000);
  for (const bool is_packed : {true, false}) {
    v1::CastRaysRequest request;
    request.mutable_rays()->Add(whole.rays().begin(), whole.rays().end() - 7);
    auto& rest = *v1::CastRaysRequest::GetReflection()->MutableUnknownFields(&request);
    for (int i = whole.rays_size() - 7; i < whole.rays_size(); ++i) {
      const double number = whole.rays(i);
      if (is_packed) {
        rest.AddLengthDelimited(2,
                                std::string(reinterpret_cast<const char*>(&number), sizeof number));
      } else {
        rest.AddFixed64(2, std::bit_cast<std::uint64_t>(number));
      }
    }
    EXPECT_TRUE(answer_to(request) == answer_to(whole)) << is_packed;
  }
}

TEST_F(PackedRays, AreRefusedByTheFirstThatIsBad) {
  const auto expect_refusal = [&](const v1::CastRaysRequest& request, const std::string& cause) {
    EXPECT_THAT([&] { client.cast_rays(request); },
                testing::ThrowsMessage<RpcError>(testing::HasSubstr(cause)));
  };
  v1::CastRaysRequest many = random_rays(20'000);
  for (const int i : {24'001, 24'577, 100'000}) many.set_rays(i, NAN);
  expect_refusal(many, "rays[24001] is nan");
  expect_refusal(Text("float_rays: [0,0,0, 1,0,0, 0,0,0, 1e31,0,0]"), "float_rays[9] is 9.99");
  expect_refusal(Text("origin {} float_rays: [1,0,0, 0,0,0]"),
                 "float_rays[3] begins ray 1, whose direction is zero");
  expect_refusal(Text("origin {} rays: [1,0,0,0]"),
                 "rays has 4 numbers, but with an origin a ray has 3");
  expect_refusal(Text("origin {y: inf} rays: [1,0,0]"), "origin.y is inf");
  expect_refusal(Text("rays: [0,0,0, 1,0,0] float_rays: [0,0,0, 1,0,0]"),
                 "float_rays and rays are both set");
}

TEST(UnixSocket, ServesCallsAndIsTakenOverOnlyFromAServerThatHasGone) {
  const ScratchFolder folder;
  const std::string address = "unix:" + (folder.path() / "hitscan.sock").string();
  const std::vector<std::string> flags{"--in-memory", "--demo", "--listen", address};
  for (int start = 0; start < 2; ++start) {
    ServerProcess server(flags);
    EXPECT_EQ(server.address(), address);
    EXPECT_THAT(
        [&] { const ServerProcess second(flags); },
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("another server does")));
    EXPECT_GT(Client(address).get_scene(Text("scene: 'demo'")).scene().object_count(), 0);
    server.signal(SIGKILL);
    server.wait();
  }
}

TEST(UnixSocket, IsRefusedAtAPathThatGrpcWouldDecodeOrCutShort) {
  for (const std::string& path : {std::string("a%41"), std::string(), std::string(108, 'a')}) {
    EXPECT_THAT(
        [&] { const ServerProcess server({"--in-memory", "--listen", "unix:" + path}); },
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("--listen: \"unix:")));
  }
}

}  // namespace
}  // namespace hitscan::test
