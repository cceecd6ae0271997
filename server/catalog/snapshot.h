#pragma once

#include <memory>

#include "core/scene/scene.h"
#include "store/store.h"

namespace hitscan {

/// One whole revision of a scene. It stays as it is for as long as it is held.
struct Snapshot {
  Revision revision;
  Scene scene;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace hitscan
