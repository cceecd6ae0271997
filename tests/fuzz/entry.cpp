#include <tbb/global_control.h>

#include "tests/fuzz/requests.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
  hitscan::test::fuzz_requests(hitscan::test::Subject::HITSCAN_FUZZ_SUBJECT, {bytes, size});
  return 0;
}
