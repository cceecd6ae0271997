#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/bvh/label_mask.h"
#include "core/bvh/mesh.h"
#include "core/bvh/object.h"

namespace hitscan {

/// The shape of an instance that places a mesh.
struct MeshUse {
  std::shared_ptr<const Mesh> mesh;
  std::string id;
};

/// An object as a scene holds it. What many objects lack is stored apart, so a sphere with a short
/// id takes 120 bytes.
class Instance : public boost::intrusive_ref_counter<Instance> {
 public:
  /// `mesh` is the one that the object names, if it names one.
  Instance(const Object& object, std::shared_ptr<const Mesh> mesh, const GroupBits& group_bits);

  /// What it was made from, bit for bit.
  [[nodiscard]] Object object() const;

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const SolidOr<MeshUse>& shape() const { return shape_; }
  [[nodiscard]] LabelMask mask() const { return labels_ ? labels_->mask : LabelMask{1, 0, 0}; }
  [[nodiscard]] std::uint64_t layers() const { return mask().layers; }
  [[nodiscard]] bool is_double_sided() const { return is_double_sided_; }
  [[nodiscard]] std::span<const std::string> groups() const;
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const;

  /// A solid has faces. Rays pass anything else.
  [[nodiscard]] Topology topology() const { return topology_; }

  /// Null for a solid.
  [[nodiscard]] const Mesh* mesh() const {
    const auto* use = std::get_if<MeshUse>(&shape_);
    return use != nullptr ? use->mesh.get() : nullptr;
  }

  /// False for an object that is hidden, has no area, or has a singular transform. What follows is
  /// for the others.
  [[nodiscard]] bool can_be_found() const { return can_be_found_; }

  [[nodiscard]] const Transform& transform() const {
    return placement_ ? placement_->transform : identity;
  }

  /// In local space.
  [[nodiscard]] BoundingVolume bounding_volume() const;

  /// Where it lies in world space.
  struct Extent {
    /// Around the box of its bounding volume.
    Box bounds;
    /// Around its surface. For a rotated mesh that is well inside `bounds`.
    Box tight_bounds;
    /// How far its bounding volume can reach beyond `tight_bounds`.
    double coarse_margin;
  };
  [[nodiscard]] Extent extent() const;

 private:
  /// For a transform other than the identity.
  struct Placement {
    Transform transform;
    Affine as_sent;
    Extent extent;
  };

  /// For an object that has any but the defaults.
  struct Labels {
    LabelMask mask;
    std::map<std::string, std::string> metadata;
    std::vector<std::string> groups;
  };

  static inline const Transform identity;

  /// Fills in the placement. False if the object cannot be found.
  [[nodiscard]] bool place();

  Topology topology_ = Topology::faces;
  bool is_double_sided_;
  bool is_hidden_;
  bool can_be_found_ = false;
  std::unique_ptr<Placement> placement_;
  SolidOr<MeshUse> shape_;
  std::string id_;
  std::unique_ptr<Labels> labels_;
};

using InstancePtr = boost::intrusive_ptr<const Instance>;

}  // namespace hitscan
