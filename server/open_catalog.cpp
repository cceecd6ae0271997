#include "open_catalog.h"

#include "demo_scene.h"

namespace hitscan {

std::unique_ptr<Catalog> open_catalog(const Options& options) {
  auto catalog = std::make_unique<Catalog>();
  if (options.demo) catalog->update("demo", demo_scene());
  return catalog;
}

}  // namespace hitscan
