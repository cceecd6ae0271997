#pragma once

#include "api/field.h"
#include "core/scene/object.h"
#include "hitscan/v1/scene.pb.h"

namespace hitscan::api {

[[nodiscard]] Object read(const v1::Object& object, const Field& field);

void write(const Object& object, v1::Object& message);

}  // namespace hitscan::api
