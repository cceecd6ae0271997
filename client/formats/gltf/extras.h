#pragma once

#include "client/formats/json.h"
#include "client/formats/model_builder.h"

namespace hitscan::formats {

/// Adds each member of an object's `extras` that `metadata` lacks: a string as it is, and anything
/// else as JSON. Extras that are no object go under "extras".
void add_extras(const Json& object, Metadata& metadata, ModelBuilder& model);

}  // namespace hitscan::formats
