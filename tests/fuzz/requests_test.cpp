#include "tests/fuzz/requests.h"

#include <gtest/gtest.h>

#include <vector>

#include "tests/support/random.h"

namespace hitscan::test {
namespace {

TEST(RandomRequests, NeverFailBadlyAndOftenReachTheCore) {
  Random random(71);
  for (const Subject subject : {Subject::scenes, Subject::segments}) {
    std::size_t successes = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<std::uint8_t> bytes(1500);
      const int most = random.one_of({199, 239, 255});
      for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random.integer(0, most));
      ASSERT_NO_THROW(successes += fuzz_requests(subject, bytes)) << trial;
    }
    EXPECT_GT(successes, 1000);
  }
}

}  // namespace
}  // namespace hitscan::test
