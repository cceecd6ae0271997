#include "catalog/replica.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <utility>

namespace hitscan {
namespace {

/// A few large loads at once leave threads for the small changes of other scenes.
constexpr std::size_t follower_count = 6;

constexpr std::chrono::milliseconds between_checks(20);

void refuse_local_options(const OptionsChange& options) {
  if (options.ephemeral.value_or(false)) {
    throw Failure(Failure::Code::failed_precondition,
                  "edit.options.ephemeral is refused with --database: replicas share a scene only "
                  "through the database");
  }
  if (options.keep_revisions.value_or(0) > 0) {
    throw Failure(Failure::Code::failed_precondition,
                  "edit.options.keep_revisions is refused with --database: a replica may pass over "
                  "revisions, so each would keep different ones");
  }
}

}  // namespace

/// What is known of one scene. It is guarded by the replica's lock.
struct Replica::CachedScene {
  explicit CachedScene(std::string scene) : name(std::move(scene)) {}

  const std::string name;
  SceneState state;
  std::size_t pins = 0;
  std::uint64_t last_use = 0;
  bool is_being_edited = false;
  /// The revision that an edit here is committing, which need not be read back.
  std::optional<Revision> coming;

  // One read runs at a time. A caller that needs a fresh one waits for the next to begin and end.
  std::uint64_t reads_wanted = 0;
  std::uint64_t reads_begun = 0;
  std::uint64_t reads_ended = 0;
  /// Why the last one failed, if it did.
  std::optional<Failure> failure;
};

/// Keeps an entry from being dropped. The entry of a missing scene lasts only while it is held.
class Replica::Pin {
 public:
  /// With the lock held, which the destructor takes for itself.
  Pin(Replica& replica, CachedScene& entry) : replica_(replica), entry_(entry) { ++entry_.pins; }
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;

  ~Pin() {
    const std::scoped_lock lock(replica_.mutex_);
    if (--entry_.pins > 0 || entry_.state.snapshot) return;
    replica_.feed().forget(entry_.name);
    replica_.entries_.erase(replica_.entries_.find(entry_.name));
  }

  /// Makes the entry if it is missing.
  [[nodiscard]] static Pin of(Replica& replica, const std::string& name) {
    const std::scoped_lock lock(replica.mutex_);
    auto found = replica.entries_.find(name);
    if (found == replica.entries_.end()) {
      found = replica.entries_.emplace(name, std::make_unique<CachedScene>(name)).first;
    }
    found->second->last_use = ++replica.uses_;
    return {replica, *found->second};
  }

  [[nodiscard]] CachedScene& entry() const { return entry_; }

  /// Returns with the lock held, once `is_ready()`.
  template <class Ready>
  void wait(std::unique_lock<std::mutex>& lock, const Ready& is_ready,
            const CancellationCheck& check_cancelled) const {
    while (!replica_.entry_changed_.wait_for(lock, between_checks, is_ready)) {
      lock.unlock();
      check_cancelled();
      lock.lock();
    }
  }

 private:
  Replica& replica_;
  CachedScene& entry_;
};

Replica::Replica(std::unique_ptr<SharedStore> store, MemoryBudget& memory, Warn warn)
    : store_(std::move(store)), memory_(memory), warn_(std::move(warn)) {
  for (std::size_t i = 0; i < follower_count; ++i) {
    followers_.emplace_back([this](const std::stop_token& stop) { follow(stop); });
  }
  memory_.when_short([this] { return drop_idlest(); });
  store_->watch({.hear = std::bind_front(&Replica::hear, this), .scenes = [this] {
                   const std::scoped_lock lock(mutex_);
                   std::vector<std::string> names;
                   names.reserve(entries_.size());
                   for (const auto& [name, entry] : entries_) names.push_back(name);
                   return names;
                 }});
}

Replica::~Replica() {
  store_->watch({});
  memory_.when_short(nullptr);
  followers_.clear();
  to_read_.clear();
}

PersistentMap<SnapshotPtr> Replica::scenes() const {
  PersistentMap<SnapshotPtr> loaded;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, entry] : entries_) {
    if (entry->state.snapshot) loaded[name] = entry->state.snapshot;
  }
  return loaded;
}

ScenePage Replica::list(const std::string& after, std::size_t count,
                        const CancellationCheck& check_cancelled) {
  return store_->page(after, count, check_cancelled);
}

SnapshotPtr Replica::reach(const std::string& name, Revision min_revision,
                           const CancellationCheck& check_cancelled) {
  const Pin pin = Pin::of(*this, name);
  CachedScene& entry = pin.entry();
  std::unique_lock lock(mutex_);
  const auto will_do = [&] {
    return entry.state.snapshot && entry.state.version.revision >= min_revision;
  };
  if (will_do()) return entry.state.snapshot;

  ask_for_read(entry);
  const std::uint64_t read = entry.reads_wanted;
  pin.wait(lock, [&] { return will_do() || entry.reads_ended >= read; }, check_cancelled);
  if (!will_do() && entry.failure) throw Failure(*entry.failure);
  return entry.state.snapshot;
}

std::shared_ptr<void> Replica::keep_following(const std::string& name,
                                              const CancellationCheck& check_cancelled) {
  const std::shared_ptr<Pin> pin(new Pin(Pin::of(*this, name)));
  // A revision that no scene has forces a fresh read. Without the store, what is in memory will do.
  static_cast<void>(reach(name, store_->is_away() ? 0 : UINT64_MAX, check_cancelled));
  return pin;
}

SnapshotPtr Replica::nearest_kept(const std::string& /*name*/, Revision /*revision*/) const {
  return nullptr;
}

Revision Replica::change(const EditRequest& request, const CancellationCheck& check_cancelled) {
  refuse_local_options(request.partial.options.value_or(OptionsChange()));
  const Pin pin = Pin::of(*this, request.name);
  CachedScene& entry = pin.entry();
  // Other replicas wait while this one has the store's lock, so a load comes before that.
  const bool needs_scene = request.edit != nullptr && !request.edit->clear;
  if (needs_scene) static_cast<void>(reach(request.name, 0, check_cancelled));

  // Edits take turns here too, so that a scene's take only one of the store's connections.
  std::unique_lock lock(mutex_);
  pin.wait(lock, [&] { return !entry.is_being_edited; }, check_cancelled);
  entry.is_being_edited = true;
  const Version base = entry.state.version;
  lock.unlock();
  const absl::Cleanup end_turn = [&] {
    const std::scoped_lock relock(mutex_);
    entry.is_being_edited = false;
    entry.coming.reset();
    entry_changed_.notify_all();
  };

  const std::unique_ptr<SharedStore::Turn> turn = store_->take_turn(request.name, check_cancelled);
  SceneState before{turn->version()};
  check(request, before.version.revision, check_cancelled);
  Change change{request.name, next_revision(before.version.revision, turn->highest_removed())};
  SnapshotPtr after;
  Edit expanded;
  if (request.edit != nullptr) {
    const auto read = [&](Version known) { return turn->since(known); };
    if (needs_scene) before = catch_up(entry, read, check_cancelled);
    Scene scene =
        before.snapshot ? before.snapshot->scene : Scene().edited({.options = turn->options()});
    change.edit = apply(request, scene, expanded, check_cancelled);
    if (before.snapshot && !before.snapshot->left_out.empty()) {
      // Were their meshes put again, they would come back only on replicas that load afresh.
      expanded = Edit(*change.edit);
      std::ranges::copy(before.snapshot->left_out, std::back_inserter(expanded.delete_objects));
      change.edit = &expanded;
    }
    after = std::make_shared<const Snapshot>(Snapshot{change.revision, std::move(scene)});
    change.result = &after->scene;
  }
  lock.lock();
  entry.coming = change.revision;
  lock.unlock();
  const Version version = turn->commit(change, before.version);
  publish(entry, {version, std::move(after)}, base, change.edit, before.version.revision);
  return change.revision;
}

Replica::SceneState Replica::catch_up(CachedScene& entry,
                                      const std::function<SharedStore::Delta(Version)>& read,
                                      const CancellationCheck& check_cancelled) {
  using enum SharedStore::Scope;
  std::unique_lock lock(mutex_);
  SceneState state = entry.state;
  lock.unlock();
  const Version base = state.version;
  auto [scope, version, arrays] = read(base);
  if (scope == changes && version == base) return state;
  if (state.snapshot && version.revision <= base.revision) warn_of_lost_commits(entry, base);

  state.version = version;
  Edit contents;
  if (scope == missing) {
    state.snapshot = nullptr;
  } else {
    MemoryBudget::Claim claim(memory_, check_cancelled);
    claim.set(arrays.bytes_to_build());
    Snapshot next{version.revision, scope == whole ? Scene() : state.snapshot->scene};
    if (scope == whole) next.left_out = leave_out_broken_objects(entry, arrays);
    contents = std::move(arrays).build(check_cancelled).contents;
    next.scene = next.scene.edited(contents, check_cancelled);
    state.snapshot = std::make_shared<const Snapshot>(std::move(next));
  }
  publish(entry, state, base, scope == changes ? &contents : nullptr, base.revision);
  return state;
}

std::vector<std::string> Replica::leave_out_broken_objects(const CachedScene& entry,
                                                           store::SceneArrays& whole) {
  std::vector<std::string> ids;
  for (const Object& object : whole.take_objects_without_mesh()) {
    warn_(fmt::format(R"(scene "{}" opens without object "{}", whose mesh "{}" the database has )"
                      "lost; the scene's next edit deletes the object",
                      entry.name, object.id, std::get<MeshId>(object.shape).id));
    ids.push_back(object.id);
  }
  return ids;
}

void Replica::warn_of_lost_commits(const CachedScene& entry, Version held) {
  warn_(fmt::format(R"(the database has lost revision {} of scene "{}", as in a restore or a )"
                    "failover, so the scene is read again",
                    held.revision, entry.name));
}

void Replica::publish(CachedScene& entry, SceneState state, Version base, const Edit* edit,
                      Revision parent) {
  ChangeFeed::Wakeup wakeup;
  const std::scoped_lock lock(mutex_);
  // Where nothing has come between, the store is right even if it has gone back to a backup.
  if (state.version.revision > entry.state.version.revision || entry.state.version == base) {
    wakeup = feed().publish(entry.name, state.version, edit, parent);
    std::swap(entry.state, state);  // The old one is freed outside the lock.
  }
  entry_changed_.notify_all();
}

void Replica::ask_for_read(CachedScene& entry) {
  const bool is_idle = entry.reads_wanted == entry.reads_ended;
  entry.reads_wanted = entry.reads_begun + 1;
  if (!is_idle) return;
  to_read_.push_back(std::make_unique<Pin>(*this, entry));
  read_wanted_.notify_one();
}

void Replica::hear(const std::string& name, Version version) {
  SceneState lost;  // Freed outside the lock.
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(name);
  if (found == entries_.end()) return;
  CachedScene& entry = *found->second;
  if (version == entry.state.version || version.revision == entry.coming) return;
  if (entry.state.snapshot && version.revision == entry.state.version.revision) {
    // It would pass for the database's with a caller's min_revision, so queries wait for the read.
    std::swap(entry.state, lost);
    warn_of_lost_commits(entry, lost.version);
  }
  ask_for_read(entry);
}

void Replica::follow(const std::stop_token& stop) {
  const CancellationCheck check_cancelled = [&] {
    if (stop.stop_requested()) throw Failure(Failure::Code::unavailable, "the server is stopping");
  };
  while (true) {
    std::unique_ptr<Pin> pin;  // These two end outside the lock.
    SceneState given_up;
    std::unique_lock lock(mutex_);
    if (!read_wanted_.wait(lock, stop, [&] { return !to_read_.empty(); })) return;
    pin = std::move(to_read_.front());
    to_read_.pop_front();
    CachedScene& entry = pin->entry();
    ++entry.reads_begun;
    lock.unlock();

    std::optional<Failure> failure;
    try {
      const auto read = [&](Version known) {
        return store_->since(entry.name, known, check_cancelled, [&] { memory_.check(); });
      };
      catch_up(entry, read, check_cancelled);
    } catch (const Failure& refusal) {
      failure = refusal;
    } catch (const std::exception& error) {
      failure = Failure(Failure::Code::internal, error.what(), Failure::Blame::server);
    }

    lock.lock();
    const bool is_news = failure && !entry.failure && entry.state.snapshot;
    if (is_news && !store_->is_away()) {
      warn_(fmt::format(R"(scene "{}" cannot be brought up to date: {})", entry.name,
                        failure->what()));
    }
    if (failure && failure->code() != Failure::Code::unavailable) {
      // A scene that cannot be kept up to date must not go on answering, nor be tried for ever.
      std::swap(entry.state, given_up);
      entry.reads_begun = entry.reads_wanted;
    }
    entry.failure = std::move(failure);
    entry.reads_ended = entry.reads_begun;
    if (entry.reads_ended < entry.reads_wanted) to_read_.push_back(std::move(pin));
    entry_changed_.notify_all();
  }
}

bool Replica::drop_idlest() {
  if (store_->is_away()) return false;   // It could not be loaded again.
  std::unique_ptr<CachedScene> dropped;  // Freed outside the lock.
  const std::scoped_lock lock(mutex_);
  auto idlest = entries_.end();
  for (auto next = entries_.begin(); next != entries_.end(); ++next) {
    const CachedScene& entry = *next->second;
    if (entry.pins > 0 || entry.state.snapshot.use_count() > 1) continue;
    if (idlest == entries_.end() || entry.last_use < idlest->second->last_use) idlest = next;
  }
  if (idlest == entries_.end()) return false;
  feed().forget(idlest->first);
  dropped = std::move(entries_.extract(idlest).mapped());
  return true;
}

}  // namespace hitscan
