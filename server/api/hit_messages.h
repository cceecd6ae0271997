#pragma once

#include "core/query/cast.h"
#include "hitscan/v1/picking.pb.h"

namespace hitscan::api {

/// Reads a request's `filter` and `detail`.
[[nodiscard]] Filter read_filter(const v1::Filter& filter, v1::Detail detail = v1::DETAIL_SURFACE);

void write(const Hit& hit, v1::Hit& message);

}  // namespace hitscan::api
