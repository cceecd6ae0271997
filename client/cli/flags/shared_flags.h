#pragma once

#include <functional>
#include <optional>
#include <string>

#include "client/cli/commands/commands.h"
#include "client/cli/flags/flags.h"

/// The flags, and groups of flags, that several commands take.
namespace hitscan::cli {

using Text = const std::string&;

[[nodiscard]] v1::Vec3 to_vec3(double x, double y, double z);
[[nodiscard]] v1::Plane to_plane(Text name, Text text);
[[nodiscard]] client::Matrix translation(const client::Vector& v);

Flag add_number(Flags flags, Text name, Text help, const std::function<void(double)>& use);
Flag add_vector(Flags flags, Text name, Text help, const std::function<void(client::Vector)>& use);

/// A pair of flags that add ids and groups to the set that `set` gives.
void add_set(Flags flags, Text id_flag, Text group_flag, Text verb,
             const std::function<v1::ObjectSet*()>& set);

/// The part of a filter that every call takes.
void describe_choice(Flags flags, v1::Filter& filter);

/// That, and what goes by where the query starts.
void describe_reach(Flags flags, v1::Filter& filter);

void add_caps(Flags flags, v1::Filter& filter);

void describe(Flags flags, v1::Filter& filter);
void describe(Flags flags, HitChoice& hits);
void describe(Flags flags, Viewpoint& view);
void describe(Flags flags, v1::Snapping& snapping);
void describe(Flags flags, std::optional<Placement>& placement);
void describe(Flags flags, v1::Volume& volume);
void describe(Flags flags, ResultFlags& result, Text formats);
void describe(Flags flags, LineFlags& lines);

}  // namespace hitscan::cli
