// Linked into each test under ThreadSanitizer, which cannot see how oneTBB and Embree order their
// own threads. The tests supply the concurrency.

#include <tbb/global_control.h>

namespace {

const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);

}  // namespace
