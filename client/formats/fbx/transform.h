#pragma once

#include <array>
#include <glm/ext/matrix_transform.hpp>
#include <map>
#include <string_view>

#include "client/formats/fbx/records.h"
#include "client/formats/labels.h"

namespace hitscan::formats {

/// The properties of an FBX node, over the file's defaults for them.
class FbxProperties {
 public:
  explicit FbxProperties(const FbxRecord& owner, const FbxProperties* defaults = nullptr)
      : defaults_(defaults) {
    for (const FbxRecord& property : owner.child("Properties70").children)
      own_[property.text()] = &property;
  }

  [[nodiscard]] glm::dvec3 vector(std::string_view name, double absent = 0) const {
    const FbxRecord* const property = find(name);
    if (property == nullptr) return glm::dvec3(absent);
    return {property->value(first).number(), property->value(first + 1).number(),
            property->value(first + 2).number()};
  }

  [[nodiscard]] double number(std::string_view name, double absent) const {
    const FbxRecord* const property = find(name);
    return property == nullptr ? absent : property->value(first).number();
  }

  /// Those that the file's author added, with spaces between the values of each.
  [[nodiscard]] Metadata user_defined() const {
    Metadata metadata;
    for (const auto& [name, property] : own_) {
      if (property->text(first - 1).find('U') == std::string_view::npos) continue;
      std::string& text = metadata[std::string(name)];
      for (std::size_t i = first; i < property->values.size(); ++i) {
        text.append(i == first ? "" : " ").append(property->values[i].as_text());
      }
    }
    return metadata;
  }

  /// 0 if it is absent.
  [[nodiscard]] std::int64_t integer(std::string_view name) const {
    const FbxRecord* const property = find(name);
    return property == nullptr ? 0 : property->value(first).integer();
  }

 private:
  /// A name, two types and flags come before the value.
  static constexpr std::size_t first = 4;

  [[nodiscard]] const FbxRecord* find(std::string_view name) const {
    if (const auto found = own_.find(name); found != own_.end()) return found->second;
    return defaults_ == nullptr ? nullptr : defaults_->find(name);
  }

  std::map<std::string_view, const FbxRecord*> own_;
  const FbxProperties* defaults_;
};

/// Where an FBX node is. Its children may take its rotation and its scale apart, so they are kept.
class FbxPose {
 public:
  /// The root's.
  FbxPose() = default;

  FbxPose(const FbxPose& parent, const FbxProperties& node)
      : own_scale_(node.vector("Lcl Scaling", 1)) {
    const glm::dmat3 own_rotation = rotation_of(node);
    const glm::dvec3 rotation_pivot = node.vector("RotationPivot");
    const glm::dvec3 scaling_pivot = node.vector("ScalingPivot");
    const glm::dvec3 scaled_origin =
        node.vector("ScalingOffset") + (scaling_pivot - own_scale_ * scaling_pivot);
    const glm::dvec3 origin = node.vector("Lcl Translation") + node.vector("RotationOffset") +
                              (rotation_pivot + own_rotation * (scaled_origin - rotation_pivot));
    origin_ = parent.origin_ + parent.axes_ * origin;
    rotation_ = parent.rotation_ * own_rotation;

    const std::int64_t inheritance = node.integer("InheritType");
    if (inheritance == as_matrices) {
      axes_ = parent.axes_ * own_rotation * scaling(own_scale_);
      return;
    }
    // The parent's scale acts along this node's axes.
    glm::dmat3 inherited = glm::transpose(parent.rotation_) * parent.axes_;
    for (int axis = 0; axis < 3 && inheritance == without_parent_scale; ++axis) {
      if (parent.own_scale_[axis] != 0) inherited[axis] /= parent.own_scale_[axis];
    }
    axes_ = rotation_ * inherited * scaling(own_scale_);
  }

  [[nodiscard]] glm::dmat4 world_from_node() const {
    glm::dmat4 matrix(axes_);
    matrix[3] = glm::dvec4(origin_, 1);
    return matrix;
  }

  /// With the node's geometric transform, which its children do not inherit.
  [[nodiscard]] glm::dmat4 world_from_geometry(const FbxProperties& node) const {
    glm::dmat4 matrix(axes_ * euler(node.vector("GeometricRotation")) *
                      scaling(node.vector("GeometricScaling", 1)));
    matrix[3] = glm::dvec4(origin_ + axes_ * node.vector("GeometricTranslation"), 1);
    return matrix;
  }

 private:
  // Values of InheritType.
  static constexpr int as_matrices = 1;
  static constexpr int without_parent_scale = 2;

  static glm::dmat3 scaling(const glm::dvec3& factors) {
    return {glm::scale(glm::dmat4(1), factors)};
  }

  /// About the axes of `order`, first to last.
  static glm::dmat3 euler(const glm::dvec3& degrees, std::string_view order = "xyz") {
    glm::dmat3 result(1);
    for (const char letter : order) {
      const int axis = letter - 'x';
      result =
          glm::dmat3(glm::rotate(glm::dmat4(1), glm::radians(degrees[axis]), glm::dmat3(1)[axis])) *
          result;
    }
    return result;
  }

  /// The order, and the rotations before and after, count only with RotationActive.
  static glm::dmat3 rotation_of(const FbxProperties& node) {
    const glm::dvec3 degrees = node.vector("Lcl Rotation");
    if (node.integer("RotationActive") == 0 || node.integer("RotationSpaceForLimitOnly") != 0)
      return euler(degrees);
    // The last is spheric, which differs from the first only in animation.
    constexpr std::array orders = {"xyz", "xzy", "yzx", "yxz", "zxy", "zyx", "xyz"};
    const std::int64_t order = node.integer("RotationOrder");
    if (order < 0 || order >= std::ssize(orders))
      throw ReadError("{} is not a RotationOrder", order);
    return euler(node.vector("PreRotation")) * euler(degrees, orders[order]) *
           glm::transpose(euler(node.vector("PostRotation")));
  }

  glm::dvec3 own_scale_{1};
  glm::dvec3 origin_{0};
  glm::dmat3 axes_{1};
  glm::dmat3 rotation_{1};
};

}  // namespace hitscan::formats
