#pragma once

#include "client/cli/commands/commands.h"
#include "client/cli/flags/flags.h"

/// Each states the flags of a command, which fill it in as they are read.
namespace hitscan::cli {

void describe(Flags flags, Load& load);
void describe(Flags flags, Export& backup);
void describe(Flags flags, Pick& pick);
void describe(Flags flags, Cast& cast);
void describe(Flags flags, Select& select);
void describe(Flags flags, Closest& closest);
void describe(Flags flags, Sweep& sweep);
void describe(Flags flags, Overlaps& overlaps);
void describe(Flags flags, Clashes& clashes);
void describe(Flags flags, Section& section);
void describe(Flags flags, Render& render);
void describe(Flags flags, Segments& segments);
void describe(Flags flags, Split& split);
void describe(Flags flags, Show& show);
void describe(Flags flags, EditObjects& edit);
void describe(Flags flags, Delete& deletion);
void describe(Flags flags, Watch& watch);

}  // namespace hitscan::cli
