#include "core/bvh/ray_traversal.h"

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/bvh/nodes/blas.h"
#include "core/bvh/nodes/tlas_node.h"
#include "core/shapes/triangle_test.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/bvh/stream_traversal.cpp"
#include <hwy/foreach_target.h>  // Includes this file again, for each instruction set.
#include <hwy/highway.h>

#include "core/bvh/nodes/ray_stack-inl.h"

HWY_BEFORE_NAMESPACE();
namespace hitscan::HWY_NAMESPACE {
namespace {

/// Traverses many rays at once, each in a slot of its own.
///
/// A ray alone spends most of its time waiting for memory and recovering from branches. Here each
/// takes one step in a round, and prefetches what its next step needs. By the next round the data
/// has come, and each kind of step is taken by a loop that hardly branches.
template <class Collector>
class StreamTraversal {
 public:
  StreamTraversal(const Tlas& tlas, const Filter& filter, const RayStream<Collector>& rays)
      : root_(tlas.root()),
        filter_(filter),
        is_coarse_(filter.detail != Detail::surface),
        mask_test_(filter.mask_test(tlas.group_bits())),
        lone_instance_(root_.totals().instance_count == 1 && root_.holds_instance(0)
                           ? &root_.instance_at(0)
                           : nullptr),
        rays_(rays),
        next_ray_(rays.first) {}

  void run(const CancellationCheck& check_cancelled) {
    const std::size_t count = std::min(max_rays, rays_.last - rays_.first);
    const std::size_t tlas_room = RayStack::room_for(root_.totals().height * (bvh_width - 1));
    const std::size_t room =
        tlas_room + RayStack::room_for(root_.totals().blas_height * (bvh_width - 1));
    const auto slots = uninitialized<Slot>(count);
    const auto refs = uninitialized<std::uint32_t>(count * room);
    const auto entries = uninitialized<float>(count * room);
    const TlasArrays& tlas = *root_.arrays;
    slots_ = slots.get();
    steps_.fill(idle);
    for (std::size_t i = 0; i < count; ++i) {
      Slot& slot = slots[i];
      const std::size_t first = i * room;
      slot.tlas.stack = {&refs[first], &entries[first], RefKind::tlas_end};
      slot.tlas.arrays = {tlas.nodes.data(), tlas.nodes.data(),
                          static_cast<const void*>(tlas.instances.data()), &slot};
      slot.blas.stack = {&refs[first + tlas_room], &entries[first + tlas_room], RefKind::blas_end};
      steps_[i] = start_next_ray(slot);
    }
    for (std::size_t round = 1; due_for(idle) != all_slots; ++round) {
      run_round(round);
      if (round % 128 == 0) check_cancelled();
    }
  }

 private:
  static constexpr std::size_t max_rays = 64;

  /// A bit for each slot.
  using Slots = std::uint64_t;
  static constexpr Slots all_slots = ~Slots{0};

  /// What a slot does next: follow a kind of reference, or one of those below.
  using Step = std::uint8_t;
  static constexpr Step at_start = 1 << NodeRef::kind_bits;
  static constexpr Step at_fetched_instance = at_start + 1;
  static constexpr Step at_fetched_transform = at_start + 2;
  static constexpr Step at_fetched_triangle = at_start + 3;
  static constexpr Step at_mesh = at_start + 4;
  static constexpr Step idle = at_start + 5;
  static constexpr Step step_to(RefKind kind) { return static_cast<Step>(kind); }

  /// Each level has four kinds of reference, and an array for each. These are the sizes of their
  /// elements. A triangle's is its indices, and an end has none.
  static constexpr std::size_t kinds_in_level = 4;
  static constexpr std::array<std::size_t, 2 * kinds_in_level> element_sizes{
      sizeof(Node), sizeof(Node), sizeof(const void*),     0,
      sizeof(Node), sizeof(Leaf), sizeof(TriangleCorners), 0};

  /// Where a ray is in the TLAS, or in a BLAS.
  struct Level {
    /// Moves on to a reference, and has what it leads to fetched.
    HWY_INLINE Step follow(NodeRef next) {
      const Step step = step_to(next.kind());
      const std::size_t size = element_sizes[step];
      const char* const at =
          static_cast<const char*>(arrays[step % kinds_in_level]) + next.index() * size;
      for (std::size_t quarter = 0; quarter < 4; ++quarter) prefetch<1>(at + quarter * (size / 4));
      element = at;
      ref = next;
      return step;
    }

    HWY_INLINE Step pop() { return follow(stack.pop()); }

    template <class Element>
    [[nodiscard]] const Element& at() const {
      return *static_cast<const Element*>(element);
    }

    /// Visits a node, with `spans_in` or `spans_in_spheres`.
    template <auto SpansIn>
    HWY_INLINE void push_children() {
      const Node& node = at<Node>();
      ChildSpans children{};
      for (std::size_t i = 0; i < bvh_width; i += float_lanes) {
        children.spans[i / float_lanes] = SpansIn(node.boxes, i, ray);
        children.refs[i / float_lanes] =
            hn::Load(refs_tag, reinterpret_cast<const std::uint32_t*>(&node.children[i]));
      }
      stack.push(children, node.orders[ray.rows.octant]);
    }

    HWY_INLINE void aim(const RayQuery<Collector>& query) { ray.aim(query.t_min(), query.t_max()); }

    HWY_INLINE void shorten(const RayQuery<Collector>& query) {
      ray.s_max = ray.s_at(query.t_max());
      stack.drop_beyond(ray.s_max);
    }

    const void* element;
    NodeRef ref;
    RayStack stack;
    /// Of the frame that the ray is in.
    std::uint64_t frame_number;
    std::array<const void*, kinds_in_level> arrays;
    FrameRay ray;
  };

  struct alignas(64) Slot {
    alignas(64) Level tlas;
    alignas(64) Level blas;

    const Instance* instance;
    const Mesh* mesh;
    bool has_one_frame;
    LocalRay local_ray;

    std::size_t ray_number;
    std::optional<RayQuery<Collector>> query;
  };

  template <class Value>
  static auto uninitialized(std::size_t count) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would first fill them with zeros.
    return std::make_unique_for_overwrite<Value[]>(count);
  }

  /// A ray takes many steps through nodes, and few of any other kind. Those wait for every few
  /// rounds, so that their loops are long too.
  HWY_INLINE void run_round(std::size_t round) {
    using enum RefKind;
    using Self = StreamTraversal;
    const Slots tlas_nodes = due_for(step_to(tlas_node));
    const Slots sphere_leaves = due_for(step_to(sphere_leaf));
    const Slots blas_nodes = due_for(step_to(blas_node));
    const bool are_few =
        std::popcount(tlas_nodes | sphere_leaves | blas_nodes) < static_cast<int>(max_rays) / 3;
    if (round % 4 == 0 || are_few) take_rare_steps();
    take<&Self::visit_blas_node>(blas_nodes);
    take<&Self::visit_tlas_node<spans_in_spheres>>(sphere_leaves);
    take<&Self::visit_tlas_node<spans_in>>(tlas_nodes);
    take<&Self::pop_tlas>(sphere_leaves | tlas_nodes);
  }

  HWY_INLINE void take_rare_steps() {
    using enum RefKind;
    using Self = StreamTraversal;
    std::array<Slots, idle> due;
    for (Step step = 0; step < idle; ++step) due[step] = due_for(step);

    take<&Self::test_triangle, &Self::shorten_in_blas>(due[at_fetched_triangle]);
    take<&Self::fetch_triangle>(due[step_to(primitive)]);
    take<&Self::visit_leaf, &Self::pop_blas>(due[step_to(leaf)]);
    if (lone_instance_ != nullptr) {
      take<&Self::finish_ray>(due[step_to(blas_end)]);
      enter_instances(due_for(at_start));
      return;
    }
    take<&Self::fetch_instance>(due[step_to(instance)]);
    take<&Self::fetch_transform>(due[at_fetched_instance]);
    enter_instances(due[at_fetched_transform]);
    take<&Self::leave_instance>(due_for(step_to(blas_end)));
    take<&Self::finish_ray>(due_for(step_to(tlas_end)));
    take<&Self::place_in_tlas, &Self::enter_tlas>(due_for(at_start));
  }

  HWY_INLINE void enter_instances(Slots due) {
    using Self = StreamTraversal;
    take<&Self::visit_instance>(due);
    take<&Self::place_in_blas, &Self::enter_blas>(due_for(at_mesh));
  }

  [[nodiscard]] HWY_INLINE Slots due_for(Step step) const {
    const hn::CappedTag<Step, 32> tag;
    Slots due = 0;
    for (std::size_t i = 0; i < max_rays; i += hn::Lanes(tag)) {
      due |= Slots{bits_of(tag, hn::Eq(hn::Load(tag, &steps_[i]), hn::Set(tag, step)))} << i;
    }
    return due;
  }

  /// Has some slots take a step, whose last part returns the next. Each part has a loop of its own,
  /// short enough for the processor to overlap several rays.
  template <auto... Parts>
  HWY_INLINE void take(Slots due) {
    if (due != 0) (take_part<Parts>(due), ...);
  }

  template <auto Part>
  HWY_NOINLINE HWY_FLATTEN void take_part(Slots due) {
    for (Slot* const slots = slots_; due != 0; due &= due - 1) {
      const auto i = static_cast<std::size_t>(std::countr_zero(due));
      if constexpr (std::is_void_v<decltype((this->*Part)(slots[i]))>) {
        (this->*Part)(slots[i]);
      } else {
        steps_[i] = (this->*Part)(slots[i]);
      }
    }
  }

  HWY_INLINE Step start_next_ray(Slot& slot) {
    if (next_ray_ == rays_.last) return idle;
    const std::size_t place = (next_ray_ - rays_.first) % upcoming_.size();
    if (place == 0) [[unlikely]] {
      rays_.read(next_ray_, {upcoming_.data(), std::min(upcoming_.size(), rays_.last - next_ray_)});
    }
    slot.ray_number = next_ray_++;
    slot.query.emplace(upcoming_[place], filter_, rays_.collector);
    slot.instance = lone_instance_;
    return at_start;
  }

  HWY_INLINE Step finish_ray(Slot& slot) {
    slot.query->leave_instance();
    rays_.finish(slot.ray_number, *slot.query);
    return start_next_ray(slot);
  }

  HWY_INLINE void place_in_tlas(Slot& slot) { place_in_frame(slot, root_); }

  HWY_INLINE Step enter_tlas(Slot& slot) {
    slot.tlas.aim(*slot.query);
    slot.tlas.stack.reset();
    return slot.tlas.follow(root_.ref);
  }

  HWY_INLINE void place_in_frame(Slot& slot, const TlasNode& node) const {
    slot.tlas.ray.place(slot.query->ray(), node.totals().frame);
    // The margin for bounding volumes is each node's own, so such a ray is in no node's frame.
    slot.tlas.frame_number = is_coarse_ ? 0 : node.node().frame_number;
  }

  template <auto SpansIn>
  HWY_INLINE void visit_tlas_node(Slot& slot) {
    if (!mask_test_.passes_all()) [[unlikely]] {
      if (!mask_test_.passes(root_.arrays->totals[slot.tlas.ref.index()].mask)) return;
    }
    if (slot.tlas.template at<Node>().frame_number != slot.tlas.frame_number) [[unlikely]] {
      return visit_in_own_frame(slot);
    }
    slot.tlas.template push_children<SpansIn>();
  }

  HWY_NOINLINE void visit_in_own_frame(Slot& slot) const {
    const TlasNode node{root_.arrays, slot.tlas.ref};
    slot.tlas.stack.forget_entries();
    place_in_frame(slot, node);
    slot.tlas.aim(*slot.query);
    if (is_coarse_) slot.tlas.ray.widen(node.totals().coarse_margin * node.totals().frame.scale);
    slot.tlas.template push_children<spans_in>();
  }

  HWY_INLINE Step pop_tlas(Slot& slot) { return slot.tlas.pop(); }

  HWY_INLINE Step fetch_instance(Slot& slot) {
    slot.instance = slot.tlas.template at<const Instance*>();
    prefetch<3>(slot.instance);
    return at_fetched_instance;
  }

  HWY_INLINE Step fetch_transform(Slot& slot) {
    prefetch<3>(&slot.instance->transform());
    return at_fetched_transform;
  }

  HWY_INLINE Step visit_instance(Slot& slot) {
    const Instance& instance = *slot.instance;
    if (!filter_.can_stop_rays(instance)) return step_to(RefKind::blas_end);
    if (rays_.skips && (*rays_.skips)(slot.ray_number, instance)) [[unlikely]] {
      return step_to(RefKind::blas_end);
    }
    RayQuery<Collector>& query = *slot.query;
    std::construct_at(&slot.local_ray, query.ray(), instance.transform());
    slot.mesh = instance.mesh();
    if (slot.mesh != nullptr && !is_coarse_) return at_mesh;
    for (const Crossing& crossing : cross_solid(instance, slot.local_ray, filter_)) {
      query.offer(HitCandidate::on_solid(instance, crossing), slot.local_ray);
    }
    return step_to(RefKind::blas_end);
  }

  HWY_INLINE void place_in_blas(Slot& slot) {
    slot.blas.ray.place(slot.local_ray, slot.mesh->blas().frame(0).unrotated);
  }

  HWY_INLINE Step enter_blas(Slot& slot) {
    const Blas& blas = slot.mesh->blas();
    slot.blas.arrays = {blas.nodes(), blas.leaves(), slot.mesh->triangle_array(), &slot};
    slot.has_one_frame = blas.has_one_frame();
    slot.blas.frame_number = 0;
    slot.blas.aim(*slot.query);
    slot.blas.stack.reset();
    return slot.blas.follow(blas.root());
  }

  HWY_INLINE Step leave_instance(Slot& slot) {
    slot.query->leave_instance();
    slot.tlas.shorten(*slot.query);
    return slot.tlas.pop();
  }

  /// Takes the ray to the frame of the node or leaf that it is at.
  HWY_NOINLINE static void match_blas_frame(Slot& slot) {
    const Blas& blas = slot.mesh->blas();
    const std::size_t number = blas.frame_number_of(slot.blas.ref);
    if (std::exchange(slot.blas.frame_number, number) == number) return;
    slot.blas.stack.forget_entries();
    slot.blas.ray.place(slot.local_ray, blas.frame(number));
    slot.blas.aim(*slot.query);
  }

  HWY_INLINE Step visit_blas_node(Slot& slot) {
    if (slot.blas.template at<Node>().frame_number != slot.blas.frame_number) [[unlikely]] {
      match_blas_frame(slot);
    }
    slot.blas.template push_children<spans_in>();
    return slot.blas.pop();
  }

  HWY_INLINE void visit_leaf(Slot& slot) {
    if (!slot.has_one_frame) [[unlikely]] {
      match_blas_frame(slot);
    }
    Level& blas = slot.blas;
    const Leaf& leaf = blas.template at<Leaf>();
    const Refs kinds = hn::Set(refs_tag, step_to(RefKind::primitive));
    for (std::size_t i = 0; i < bvh_width; i += float_lanes) {
      const Refs indices = hn::ShiftLeft<NodeRef::kind_bits>(hn::Load(refs_tag, &leaf.numbers[i]));
      const Refs refs = hn::Or(indices, kinds);
      const LeafTest test(leaf, i, blas.ray);
      FloatMask met = test.met();
      if (hn::CountTrue(floats, met) <= 1) {
        blas.stack.push(splat(blas.ray.s_min), refs, met);
        continue;
      }
      // The nearest goes on top, so that a hit on it can spare the others their exact tests.
      const auto [entry, exit] = test.spans(leaf, blas.ray);
      met = hn::And(met, hn::Le(entry, exit));
      const Floats nearest = hn::MinOfLanes(floats, hn::IfThenElse(met, entry, hn::Inf(floats)));
      const FloatMask is_nearest = hn::Eq(entry, nearest);
      blas.stack.push(entry, refs, hn::AndNot(is_nearest, met));
      blas.stack.push(entry, refs, hn::And(is_nearest, met));
    }
  }

  HWY_INLINE Step pop_blas(Slot& slot) { return slot.blas.pop(); }

  HWY_INLINE Step fetch_triangle(Slot& slot) {
    slot.mesh->prefetch_positions(slot.blas.ref.index());
    return at_fetched_triangle;
  }

  HWY_INLINE void test_triangle(Slot& slot) {
    const auto number = static_cast<std::uint32_t>(slot.blas.ref.index());
    const TriangleTest test(slot.local_ray);
    test(slot.mesh->triangle_at(number), [&](const Crossing& crossing) {
      slot.query->offer(HitCandidate::on_mesh(*slot.instance, number, crossing), slot.local_ray);
    });
  }

  HWY_INLINE Step shorten_in_blas(Slot& slot) {
    slot.blas.shorten(*slot.query);
    return slot.blas.pop();
  }

  const TlasNode root_;
  const Filter& filter_;
  /// Instances are met by their bounding volumes.
  const bool is_coarse_;
  const MaskTest mask_test_;
  /// The scene's only instance, if it has just one. Rays then skip the TLAS.
  const Instance* const lone_instance_;
  const RayStream<Collector>& rays_;
  std::size_t next_ray_;
  Slot* slots_ = nullptr;
  alignas(64) std::array<Step, max_rays> steps_;
  std::array<Ray, 32> upcoming_;
};

}  // namespace

void traverse_to_nearest(const Tlas& tlas, const Filter& filter, const RayStream<Nearest>& rays,
                         const CancellationCheck& check_cancelled) {
  StreamTraversal(tlas, filter, rays).run(check_cancelled);
}

void traverse_to_first_few(const Tlas& tlas, const Filter& filter, const RayStream<FirstFew>& rays,
                           const CancellationCheck& check_cancelled) {
  StreamTraversal(tlas, filter, rays).run(check_cancelled);
}

}  // namespace hitscan::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hitscan {

HWY_EXPORT(traverse_to_nearest);
HWY_EXPORT(traverse_to_first_few);

namespace {

template <class Collector>
void miss_all(const Filter& filter, const RayStream<Collector>& rays) {
  for (std::size_t i = rays.first; i < rays.last; ++i) {
    Ray ray{};
    rays.read(i, {&ray, 1});
    rays.finish(i, RayQuery(ray, filter, rays.collector));
  }
}

}  // namespace

void traverse_stream(const Tlas& tlas, const Filter& filter, const RayStream<Nearest>& rays,
                     const CancellationCheck& check_cancelled) {
  if (tlas.is_empty()) return miss_all(filter, rays);
  HWY_DYNAMIC_DISPATCH(traverse_to_nearest)(tlas, filter, rays, check_cancelled);
}

void traverse_stream(const Tlas& tlas, const Filter& filter, const RayStream<FirstFew>& rays,
                     const CancellationCheck& check_cancelled) {
  if (tlas.is_empty()) return miss_all(filter, rays);
  HWY_DYNAMIC_DISPATCH(traverse_to_first_few)(tlas, filter, rays, check_cancelled);
}

}  // namespace hitscan
#endif
