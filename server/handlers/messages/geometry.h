#pragma once

// Points, shapes and matrices, from messages and back. Each reader checks what it reads.

#include <span>

#include <glm/mat4x4.hpp>

#include "core/exact/transform.h"
#include "core/math/ray.h"
#include "core/shapes/solid.h"
#include "handlers/messages/field.h"
#include "hitscan/v1/geometry.pb.h"

namespace hitscan::api {

[[nodiscard]] Vec2 read(const v1::Vec2& vector, const Field& field);
[[nodiscard]] Vec3 read(const v1::Vec3& vector, const Field& field);
[[nodiscard]] Ray read(const v1::Ray& ray, const Field& field);
[[nodiscard]] Plane read(const v1::Plane& plane, const Field& field);
[[nodiscard]] Sphere read(const v1::Sphere& sphere, const Field& field);
[[nodiscard]] Box read(const v1::Box& box, const Field& field);
[[nodiscard]] Cylinder read(const v1::Cylinder& cylinder, const Field& field);
[[nodiscard]] Capsule read(const v1::Capsule& capsule, const Field& field);

[[nodiscard]] glm::dmat4 read_matrix(std::span<const double> entries, const Field& field);

/// No entries are the identity.
[[nodiscard]] Affine read_affine(std::span<const double> entries, const Field& field);

void write(const Vec2& vector, v1::Vec2& message);
void write(const Vec3& vector, v1::Vec3& message);
void write(const Ray& ray, v1::Ray& message);
void write(const Sphere& sphere, v1::Sphere& message);
void write(const Box& box, v1::Box& message);
void write(const Cylinder& cylinder, v1::Cylinder& message);
void write(const Capsule& capsule, v1::Capsule& message);

/// Writes no entries for the identity.
void write(const Affine& map, google::protobuf::RepeatedField<double>& entries);

}  // namespace hitscan::api
