#include "core/bvh/instance.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <utility>

#include "core/bvh/nodes/blas.h"
#include "core/limits.h"
#include "core/overloaded.h"

namespace hitscan {
namespace {

std::optional<BoundingVolume> find_bounding_volume(const Instance& instance) {
  return std::visit(Overloaded{[](const MeshUse& use) { return use.mesh->bounding_volume(); },
                               [](const auto& solid) { return bounding_volume_of(solid); }},
                    instance.shape());
}

Instance::Extent extent_of(const BoundingVolume& local, const Transform& transform) {
  const Box bounds = transform.bound(local.box);
  // The sphere holds the box's centre and the whole surface, and the box's corners are within
  // sqrt(3) of its radius from that centre. So no point of either is three radii from the surface.
  return {bounds, bounds, 3 * local.sphere.radius * largest(row_sums(transform.linear()))};
}

/// A zero with a minus sign counts as a difference, since it is listed and exported as it was sent.
bool is_identity(const Affine& map) {
  using Bits = std::array<std::uint64_t, 12>;
  return std::bit_cast<Bits>(map) == std::bit_cast<Bits>(Affine());
}

}  // namespace

Instance::Instance(const Object& object, std::shared_ptr<const Mesh> mesh,
                   const GroupBits& group_bits)
    : is_double_sided_(object.double_sided), is_hidden_(object.hidden), id_(object.id) {
  if (mesh) topology_ = mesh->arrays().topology;
  std::visit(Overloaded{[&](const MeshId& named) { shape_ = MeshUse{std::move(mesh), named.id}; },
                        [&](const auto& solid) { shape_ = solid; }},
             object.shape);
  if (object.layers != 1 || !object.metadata.empty() || !object.groups.empty()) {
    const std::uint64_t groups = mask_of(object.groups, group_bits);
    const LabelMask mask{object.layers, groups, groups};
    labels_ = std::make_unique<Labels>(Labels{mask, object.metadata, object.groups});
  }
  if (!is_identity(object.world_from_local)) {
    placement_ = std::make_unique<Placement>();
    placement_->as_sent = object.world_from_local;
  }
  can_be_found_ = !is_hidden_ && place();
}

bool Instance::place() {
  const std::optional<BoundingVolume> local = find_bounding_volume(*this);
  if (!local) return false;
  if (placement_) {
    const std::optional<Transform> invertible = Transform::of(placement_->as_sent);
    if (!invertible) return false;
    placement_->transform = *invertible;
    placement_->extent = extent_of(*local, *invertible);
    if (mesh() != nullptr && !invertible->only_translates()) {
      placement_->extent.tight_bounds = mesh()->blas().bounds_under(*invertible);
    }
  }
  // The bounds are rounded outward, which alone must not take them past the limit.
  return max_norm(extent().bounds) <= limits::coordinate * (1 + 0x1p-48);
}

Object Instance::object() const {
  using Shape = decltype(Object::shape);
  return {id_,
          std::visit(Overloaded{[](const MeshUse& use) { return Shape(MeshId{use.id}); },
                                [](const auto& solid) { return Shape(solid); }},
                     shape_),
          placement_ ? placement_->as_sent : Affine(),
          layers(),
          is_hidden_,
          metadata(),
          {groups().begin(), groups().end()},
          is_double_sided_};
}

std::span<const std::string> Instance::groups() const {
  return labels_ ? labels_->groups : std::span<const std::string>();
}

const std::map<std::string, std::string>& Instance::metadata() const {
  static const std::map<std::string, std::string> none;
  return labels_ ? labels_->metadata : none;
}

BoundingVolume Instance::bounding_volume() const { return *find_bounding_volume(*this); }

Instance::Extent Instance::extent() const {
  return placement_ ? placement_->extent : extent_of(bounding_volume(), identity);
}

}  // namespace hitscan
