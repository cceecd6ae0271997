#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace hitscan {

/// An edit that cannot be applied to a scene.
struct EditError : std::runtime_error {
  enum class Cause : std::uint8_t {
    /// The edit deletes a mesh that an object still places.
    mesh_in_use,
    /// It puts an object whose mesh the scene would lack.
    missing_mesh,
    /// It sets the transform of an object that the scene would lack, or changes one.
    missing_transformed_object,
    missing_changed_object,
    /// A change takes a transform past the coordinate limit.
    moved_too_far,
    /// A change takes an object past the limit on metadata, or on groups.
    too_much_metadata,
    too_many_groups,
    /// It sets the positions of a mesh that the scene would lack, or not as many as that has.
    missing_deformed_mesh,
    wrong_position_count,
  };

  EditError(Cause why, std::size_t place, std::string object, std::string mesh = {})
      : runtime_error(
            "object \"" + object +
            (mesh.empty() ? "\" cannot be changed" : "\" lacks its mesh \"" + mesh + '"')),
        cause(why),
        index(place),
        object_id(std::move(object)),
        mesh_id(std::move(mesh)) {}

  Cause cause;
  /// Of the put, transform or change at fault, in its list.
  std::size_t index;
  std::string object_id;
  std::string mesh_id;
};

}  // namespace hitscan
