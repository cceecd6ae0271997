#pragma once

#include <stdexcept>

namespace hitscan::store {

/// What is on the disk is not what was committed.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hitscan::store
