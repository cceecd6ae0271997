#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "failure.h"

namespace hitscan::api {

struct Method;
struct Service;

/// What a server tells Prometheus. Safe for any number of threads.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  /// `method` is a row of the table of calls. `failure` is null for a call that succeeded.
  void count_call(const Method& method, const Failure* failure, std::chrono::duration<double> time);

  /// In Prometheus's text format. No label holds a caller's text.
  [[nodiscard]] std::string report(const Service& service) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace hitscan::api
