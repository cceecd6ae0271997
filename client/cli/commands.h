#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "client/cli/framing.h"
#include "client/cli/picture.h"
#include "hitscan/client.h"

/// Each command of `hitscan` as its arguments describe it, and the function that runs it.
namespace hitscan::cli {

/// Arguments that cannot be right, whatever the server and the files hold.
class UsageError : public std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// The flags that every command takes.
struct Settings {
  ClientOptions connection;
  std::string scene = "default";
  bool json = false;
};

struct Load {
  std::vector<std::string> files;
  /// Empty: each file's own.
  std::string name;
  bool clear = false;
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
  Viewpoint viewpoint;
  HitChoice hits;
};

struct Cast {
  v1::Ray ray;
  HitChoice hits;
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
  bool summary_only = false;
};

struct List {};

struct Show {
  bool objects_only = false;
};

struct Delete {
  /// Empty: the whole scene.
  std::vector<std::string> objects;
};

struct Health {};

using Command =
    std::variant<Load, Export, Pick, Cast, Render, Segments, List, Show, Delete, Health>;

// Each prints its answer, or throws.
void run(const Load& load, const Settings& settings);
void run(const Export& backup, const Settings& settings);
void run(const Pick& pick, const Settings& settings);
void run(const Cast& cast, const Settings& settings);
void run(const Render& render, const Settings& settings);
void run(const Segments& segments, const Settings& settings);
void run(const List& list, const Settings& settings);
void run(const Show& show, const Settings& settings);
void run(const Delete& deletion, const Settings& settings);
void run(const Health& health, const Settings& settings);

}  // namespace hitscan::cli
