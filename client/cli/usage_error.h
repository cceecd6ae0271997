#pragma once

#include <stdexcept>

namespace hitscan::cli {

/// Arguments that cannot be right, whatever the server and the files hold.
class UsageError : public std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

}  // namespace hitscan::cli
