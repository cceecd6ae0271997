#pragma once

// Embree 3 or 4. Their BVH builders are the same; the benchmarks also trace rays.

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

namespace hitscan::compat {

/// Traces rays with Embree's defaults, and its hint of whether they are coherent.
class EmbreeTracer {
 public:
#if RTC_VERSION_MAJOR >= 4
  explicit EmbreeTracer(bool coherent) {
    rtcInitIntersectArguments(&arguments_);
    if (coherent) arguments_.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  }
  void intersect(RTCScene scene, RTCRayHit& ray) { rtcIntersect1(scene, &ray, &arguments_); }
  static void occlude(RTCScene scene, RTCRay& ray) { rtcOccluded1(scene, &ray); }
  void intersect(RTCScene scene, const int* valid, RTCRayHit16& packet) {
    rtcIntersect16(valid, scene, &packet, &arguments_);
  }

 private:
  RTCIntersectArguments arguments_{};
#else
  explicit EmbreeTracer(bool coherent) {
    rtcInitIntersectContext(&context_);
    if (coherent) context_.flags = RTC_INTERSECT_CONTEXT_FLAG_COHERENT;
  }
  void intersect(RTCScene scene, RTCRayHit& ray) { rtcIntersect1(scene, &context_, &ray); }
  void occlude(RTCScene scene, RTCRay& ray) { rtcOccluded1(scene, &context_, &ray); }
  void intersect(RTCScene scene, const int* valid, RTCRayHit16& packet) {
    rtcIntersect16(valid, scene, &context_, &packet);
  }

 private:
  RTCIntersectContext context_{};
#endif
};

}  // namespace hitscan::compat
