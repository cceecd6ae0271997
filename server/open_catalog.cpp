#include "open_catalog.h"

#include "demo_scene.h"
#include "store/sqlite_store.h"

namespace hitscan {

std::unique_ptr<Catalog> open_catalog(const Options& options) {
  auto catalog =
      std::make_unique<Catalog>(options.data ? open_sqlite_store(*options.data) : nullptr);
  if (options.demo && catalog->scenes().find("demo") == nullptr)
    catalog->update("demo", demo_scene());
  return catalog;
}

}  // namespace hitscan
