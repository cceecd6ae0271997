#pragma once

#include "core/queries/pick/pick.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/picking.pb.h"

namespace hitscan::api {

[[nodiscard]] ObjectSet read(const v1::ObjectSet& set, const Field& field);

/// Reads a request's `filter` and `detail`.
[[nodiscard]] Filter read_filter(const v1::Filter& filter, v1::Detail detail = v1::DETAIL_SURFACE);

[[nodiscard]] Snapping read(const v1::Snapping& snapping, const Field& field);

void write(const Hit& hit, v1::Hit& message);

}  // namespace hitscan::api
