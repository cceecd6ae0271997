#pragma once

#include "core/scene/partial_edit.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/scene.pb.h"

namespace hitscan::api {

[[nodiscard]] Object read(const v1::Object& object, const Field& field);

void write(const Object& object, v1::Object& message);

[[nodiscard]] ObjectChange read(const v1::ObjectChange& change, const Field& field);

/// Sets those of `options` that the message has.
void read(const v1::SceneOptions& message, OptionsChange& options);
void write(const SceneOptions& options, v1::SceneOptions& message);

}  // namespace hitscan::api
