#include "rpc/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <vector>

#include "catalog/process_resources.h"
#include "rpc/call_table.h"

namespace hitscan::api {

struct Metrics::Families {
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("hitscan_calls_total")
                                                       .Help("Calls that have ended.")
                                                       .Register(registry);
  prometheus::Family<prometheus::Counter>& errors = prometheus::BuildCounter()
                                                        .Name("hitscan_errors_total")
                                                        .Help("Calls that have failed.")
                                                        .Register(registry);
  prometheus::Family<prometheus::Histogram>& times = prometheus::BuildHistogram()
                                                         .Name("hitscan_call_duration_seconds")
                                                         .Help("From a call's start to its end.")
                                                         .Register(registry);

  /// For each row of the table, so that a call looks nothing up.
  std::vector<std::pair<prometheus::Counter*, prometheus::Histogram*>> rows;
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {
  const prometheus::Histogram::BucketBoundaries seconds{
      0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10, 60};
  for (const Method& method : call_table()) {
    const prometheus::Labels labels{{"method", method.name}};
    families_->rows.emplace_back(&families_->calls.Add(labels),
                                 &families_->times.Add(labels, seconds));
  }
}

Metrics::~Metrics() = default;

void Metrics::count_call(const Method& method, const Failure* failure,
                         std::chrono::duration<double> time) {
  const auto [calls, times] = families_->rows[&method - call_table().data()];
  calls->Increment();
  times->Observe(time.count());
  if (failure == nullptr) return;
  families_->errors.Add({{"method", method.name}, {"status", name_of(failure->code())}})
      .Increment();
}

std::string Metrics::report(const Service& service) const {
  const MemoryBudget& memory = service.memory;
  const PersistentMap<SnapshotPtr> scenes = service.catalog.scenes();
  std::size_t objects = 0;
  std::size_t triangles = 0;
  scenes.for_each([&](const std::string& /*name*/, const SnapshotPtr& snapshot) {
    objects += snapshot->scene.objects().size();
    triangles += snapshot->scene.triangle_count();
  });

  prometheus::Registry current;
  const auto show = [&](const char* name, std::size_t value, const char* help) {
    prometheus::BuildGauge().Name(name).Help(help).Register(current).Add({}).Set(
        static_cast<double>(value));
  };
  show("hitscan_scenes", scenes.size(), "Scenes in memory.");
  show("hitscan_objects", objects, "Objects in memory.");
  show("hitscan_triangles", triangles, "Triangles in memory, counting each mesh once.");
  show("hitscan_watchers", service.watchers, "Open calls of WatchScene.");
  show("hitscan_memory_bytes", resident_memory(), "The process's resident memory.");
  show("hitscan_memory_limit_bytes", memory.limit(), "The limit that --max-memory sets.");

  const MemoryBudget::Statistics queue = memory.statistics();
  show("hitscan_memory_claimed_bytes", queue.claimed_bytes, "Set aside for running calls.");
  show("hitscan_queued_calls", queue.waiting_calls, "Calls that are waiting for memory.");
  const auto count = [&](const char* name, double value, const char* help) {
    prometheus::BuildCounter().Name(name).Help(help).Register(current).Add({}).Increment(value);
  };
  count("hitscan_queue_waits_total", static_cast<double>(queue.waits), "Waits for memory.");
  count("hitscan_queue_wait_seconds_total",
        std::chrono::duration<double>(queue.time_waited).count(), "Time spent waiting for memory.");

  const prometheus::TextSerializer text;
  return text.Serialize(families_->registry.Collect()) + text.Serialize(current.Collect());
}

}  // namespace hitscan::api
