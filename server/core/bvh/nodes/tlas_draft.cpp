#include "core/bvh/nodes/tlas_draft.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/bvh/nodes/blas.h"

namespace hitscan {
namespace {

void gather_stored(const TlasNode& node, std::vector<const Instance*>& instances) {
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (node.holds_instance(slot)) {
      instances.push_back(&node.instance_at(slot));
    } else if (node.has(slot)) {
      gather_stored(node.node_at(slot), instances);
    }
  }
}

struct NodeCounts {
  std::size_t drafts = 0;
  std::size_t stored = 0;

  void add(const Draft& draft) {
    ++drafts;
    for (const Draft::Child& child : draft.children) {
      if (child.draft) add(*child.draft);
      if (child.stored) stored += child.stored->totals().node_count;
    }
  }
};

NumberedFrame frame_for(const Box& box, const std::optional<NumberedFrame>& kept) {
  if (!kept || !Frame::resolves(kept->frame.to_frame(box))) {
    return NumberedFrame::of(Frame::around(box, box.center()));
  }
  if (kept->frame.holds(box)) return *kept;
  // To take in a stray, the scale falls little more than it must, and so stays fine for the rest.
  Frame wider = Frame::around(box, kept->frame.origin);
  wider.scale *= Frame::max_reach / 4;
  return NumberedFrame::of(wider);
}

/// Each side of a sphere's bounds is rounded outward twice, by up to an ulp of its centre or its
/// translation. That leaves them short of a cube, which this margin allows for.
Box with_cube_margin(const Box& box, const Instance& instance) {
  const double size = max_norm(box) + max_norm(instance.transform().translation());
  return grown(box, 32 * unit_roundoff * size);
}

/// Writes nodes one after another, each before those below it.
class Writer {
 public:
  Writer(TlasArrays& arrays, std::vector<std::uint32_t> claimed)
      : arrays_(arrays), claimed_(std::move(claimed)) {}

  NodeRef write(const Draft& draft) {
    const std::size_t index = claimed_[next_++];
    Node& node = arrays_.nodes[index];
    NodeTotals totals{.node_count = 1, .updates = draft.updates, .treelet = draft.treelet};
    for (const Draft::Child& child : draft.children) {
      if (child.draft) prefetch_instances(*child.draft);
    }
    std::array<Box, bvh_width> boxes;
    Box whole;
    bool has_only_spheres = true;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      const Draft::Child& child = draft.children[slot];
      node.children[slot] = NodeRef(RefKind::tlas_end);
      if (child.is_empty()) continue;
      if (const Instance* instance = child.instance) {
        node.children[slot] = write(*instance, index, slot);
        const auto [bounds, tight_bounds, coarse_margin] = instance->extent();
        const Mesh* const mesh = instance->mesh();
        add(totals, {.mask = instance->mask(),
                     .bounds = bounds,
                     .coarse_margin = coarse_margin,
                     .blas_height = mesh != nullptr ? mesh->blas().height() : 0,
                     .instance_count = 1});
        boxes[slot] = with_cube_margin(tight_bounds, *instance);
      } else {
        const TlasNode below{&arrays_, child.draft ? write(*child.draft) : write(*child.stored)};
        node.children[slot] = below.ref;
        add(totals, below.totals());
        boxes[slot] = Draft::Child(below).box;
      }
      whole = join(whole, boxes[slot]);
      has_only_spheres &= child.instance != nullptr && is_round(*child.instance);
    }

    const auto [frame, frame_number] = frame_for(whole, draft.frame);
    totals.frame = frame;
    arrays_.totals[index] = totals;
    node.frame_number = frame_number;
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      Box box = frame.to_frame(boxes[slot]);
      if (!box.is_empty()) {
        box = has_only_spheres ? Frame::padded_for_sphere(box) : Frame::padded(box);
      }
      node.boxes.set(slot, box);
    }
    node.orders = ChildOrders(node.boxes);
    return NodeRef(has_only_spheres ? RefKind::sphere_leaf : RefKind::tlas_node, index);
  }

 private:
  [[gnu::always_inline]] static void prefetch_instances(const Draft& draft) {
    for (const Draft::Child& child : draft.children) {
      if (child.instance == nullptr) continue;
      __builtin_prefetch(child.instance);
      __builtin_prefetch(child.instance + 1);
      __builtin_prefetch(&child.instance->id());
    }
  }

  static bool is_round(const Instance& instance) {
    return std::holds_alternative<Sphere>(instance.shape()) &&
           instance.transform().only_translates();
  }

  static void add(NodeTotals& totals, const NodeTotals& child) {
    totals.mask.add(child.mask);
    totals.blas_height = std::max(totals.blas_height, child.blas_height);
    totals.bounds = join(totals.bounds, child.bounds);
    totals.coarse_margin = std::max(totals.coarse_margin, child.coarse_margin);
    totals.instance_count += child.instance_count;
    totals.node_count += child.node_count;
    totals.height = std::max(totals.height, child.height + 1);
  }

  NodeRef write(const Instance& instance, std::size_t node, std::size_t slot) {
    arrays_.instances[node * bvh_width + slot] = &instance;
    return NodeRef(RefKind::instance, node * bvh_width + slot);
  }

  /// Copies a subtree, unless it is in these arrays already.
  NodeRef write(const TlasNode& stored) {
    if (stored.arrays == &arrays_) {
      arrays_.retain(stored.ref);
      return stored.ref;
    }
    const std::size_t index = claimed_[next_++];
    arrays_.totals[index] = stored.totals();
    Node& node = arrays_.nodes[index] = stored.node();
    for (std::size_t slot = 0; slot < bvh_width; ++slot) {
      if (!stored.has(slot)) continue;
      node.children[slot] = stored.holds_instance(slot)
                                ? write(stored.instance_at(slot), index, slot)
                                : write(stored.node_at(slot));
    }
    return NodeRef(stored.ref.kind(), index);
  }

  TlasArrays& arrays_;
  std::vector<std::uint32_t> claimed_;
  std::size_t next_ = 0;
};

}  // namespace

NumberedFrame NumberedFrame::of(const Frame& frame) {
  static std::atomic<std::uint64_t> last_number = 0;
  return {frame, ++last_number};
}

Draft::Child::Child(const TlasNode& node)
    : stored(node), box(node.totals().frame.from_frame(node.node().boxes.bounds())) {}

Draft::Child::Child(std::unique_ptr<Draft> below) : draft(std::move(below)) {
  for (const Child& child : draft->children) box = join(box, child.box);
}

std::uint32_t Draft::Child::instance_count() const {
  if (stored) return stored->totals().instance_count;
  return draft ? draft->instance_count : static_cast<std::uint32_t>(instance != nullptr);
}

std::uint64_t Draft::Child::treelet() const {
  if (stored) return stored->totals().treelet;
  return draft ? draft->treelet : 0;
}

Draft& Draft::Child::open() {
  if (draft) return *draft;
  const TlasNode node = *std::exchange(stored, std::nullopt);
  draft = std::make_unique<Draft>();
  draft->frame = {node.totals().frame, node.node().frame_number};
  draft->instance_count = node.totals().instance_count;
  draft->updates = node.totals().updates;
  draft->treelet = node.totals().treelet;
  for (std::size_t slot = 0; slot < bvh_width; ++slot) {
    if (!node.has(slot)) continue;
    Child& child = draft->children[slot];
    child.box = node.world_box_at(slot);
    if (node.holds_instance(slot)) {
      child.instance = &node.instance_at(slot);
    } else {
      child.stored = node.node_at(slot);
    }
  }
  return *draft;
}

void Draft::Child::gather(std::vector<const Instance*>& instances) const {
  if (instance != nullptr) instances.push_back(instance);
  if (stored) gather_stored(*stored, instances);
  if (!draft) return;
  for (const Child& child : draft->children) child.gather(instances);
}

std::shared_ptr<const TlasRoot> store(const Draft& root, std::shared_ptr<TlasArrays> arrays) {
  // Spare room costs only address space. The tree moves once it has grown or shrunk this much.
  constexpr std::size_t slack = 4;
  NodeCounts counts;
  counts.add(root);
  const std::size_t live = counts.drafts + counts.stored;
  const bool is_suited = arrays && arrays->nodes.size() <= slack * slack * live;
  auto claimed = is_suited ? arrays->claim(counts.drafts) : std::nullopt;
  if (!claimed) {
    arrays = std::make_shared<TlasArrays>(slack * live);
    claimed = arrays->claim(live);
  }
  return std::make_shared<TlasRoot>(arrays, Writer(*arrays, *std::move(claimed)).write(root));
}

}  // namespace hitscan
