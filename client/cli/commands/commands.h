#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "client/cli/commands/framing.h"
#include "client/cli/commands/line_io.h"
#include "client/cli/commands/placement.h"
#include "client/cli/output/picture.h"
#include "client/cli/usage_error.h"
#include "hitscan/client.h"

/// Each command of `hitscan` as its arguments describe it, and the function that runs it.
namespace hitscan::cli {

/// The flags that every command takes.
struct Settings {
  ClientOptions connection;
  std::string scene = "default";
  std::optional<std::uint64_t> at_revision;
  bool json = false;

  /// Sets the scene and the revision that a query asks about.
  template <class Request>
  void aim(Request& request) const {
    request.set_scene(scene);
    if (at_revision) request.set_at_revision(*at_revision);
  }
};

struct Load {
  std::vector<std::string> files;
  /// Empty: each file's own.
  std::string name;
  /// Besides the one of each model's name.
  std::set<std::string> groups;
  bool clear = false;
  std::optional<Placement> placement;
  std::optional<client::Vector> up;
};

struct Export {
  std::string file;
};

/// The most hits that a server returns for one ray.
inline constexpr std::uint32_t most_hits = 10'000;

/// Which hits of a ray are wanted.
struct HitChoice {
  v1::Filter filter;
  std::uint32_t max_hits = 1;
  v1::Detail detail = v1::DETAIL_SURFACE;
};

struct Pick {
  double x = 0;
  double y = 0;
  double radius = 0;
  /// Without kinds, there is none.
  v1::Snapping snapping;
  bool explain = false;
  Viewpoint viewpoint;
  HitChoice hits;
};

struct Cast {
  v1::Ray ray;
  HitChoice hits;
};

struct Select {
  /// All but the scene and the camera.
  v1::PickAreaRequest request;
  Viewpoint viewpoint;
};

struct Closest {
  /// x, y, z of each, unless they are in a file.
  google::protobuf::RepeatedField<double> points;
  std::optional<std::string> file;
  bool normals = false;
  bool signed_distances = false;
  v1::Filter filter;
};

// The request of each of these four has all but the scene.

struct Sweep {
  v1::SweepRequest request;
};

struct Overlaps {
  v1::FindOverlapsRequest request;
};

struct Clashes {
  v1::FindClashesRequest request;
  ResultFlags result;
  bool check = false;
};

struct Section {
  v1::SectionRequest request;
  ResultFlags result;
  /// What is up in a drawing.
  std::optional<client::Vector> up;
};

struct Render {
  std::string file;
  /// Absent: as suits the file.
  std::optional<Mode> mode;
  bool view_depth = false;
  Viewpoint viewpoint;
  v1::Filter filter;
};

struct Segments {
  /// Without files, the request holds the segments already.
  std::vector<std::string> files;
  v1::IntersectSegmentsRequest request;
  LineFlags flags;
  bool check = false;
};

/// A whole answer has been given, and it is one that --check fails on.
class CheckFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Split {
  std::string file;
  /// All but the lines and their heights.
  v1::SplitSegmentsRequest request;
  LineFlags flags;
};

struct List {};

struct Show {
  enum class Listing : std::uint8_t { whole, objects, groups };
  Listing part = Listing::whole;
  /// Whose objects. Empty: the scene's.
  std::string group;
};

struct EditObjects {
  v1::ObjectChange change;
  /// For each of the change's ids.
  std::optional<client::Matrix> transform;
};

struct Delete {
  v1::ObjectSet objects;
  bool keep_meshes = false;

  [[nodiscard]] bool is_of_scene() const {
    return objects.ids().empty() && objects.groups().empty();
  }
};

struct Watch {
  std::uint64_t after_revision = 0;
};

struct Health {};

using Command =
    std::variant<Load, Export, Pick, Cast, Select, Closest, Sweep, Overlaps, Clashes, Section,
                 Render, Segments, Split, List, Show, EditObjects, Delete, Watch, Health>;

// Each prints its answer, or throws.
void run(const Load& load, const Settings& settings);
void run(const Export& backup, const Settings& settings);
void run(const Pick& pick, const Settings& settings);
void run(const Cast& cast, const Settings& settings);
void run(const Select& select, const Settings& settings);
void run(const Closest& closest, const Settings& settings);
void run(const Sweep& sweep, const Settings& settings);
void run(const Overlaps& overlaps, const Settings& settings);
void run(const Clashes& clashes, const Settings& settings);
void run(const Section& section, const Settings& settings);
void run(const Render& render, const Settings& settings);
void run(const Segments& segments, const Settings& settings);
void run(const Split& split, const Settings& settings);
void run(const List& list, const Settings& settings);
void run(const Show& show, const Settings& settings);
void run(const EditObjects& edit, const Settings& settings);
void run(const Delete& deletion, const Settings& settings);
void run(const Watch& watch, const Settings& settings);
void run(const Health& health, const Settings& settings);

}  // namespace hitscan::cli
