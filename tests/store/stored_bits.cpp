#include "tests/store/stored_bits.h"

#include <iomanip>
#include <sstream>

#include "core/overloaded.h"
#include "store/sqlite_store.h"
#include "tests/support/process.h"

namespace hitscan::test {
namespace {

std::ostream& operator<<(std::ostream& out, const Vec3& v) {
  return out << v.x << ' ' << v.y << ' ' << v.z << ' ';
}

template <class Value>
std::ostream& operator<<(std::ostream& out, const std::vector<Value>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(Value));
  return out << values.size() << '#' << std::hash<std::string_view>()(bytes) << ' ';
}

void print(std::ostream& out, const Object& object) {
  out << std::quoted(object.id) << ' ' << object.shape.index() << ' ';
  std::visit(Overloaded{[&](const Sphere& sphere) { out << sphere.center << sphere.radius; },
                        [&](const Box& box) { out << box.min << box.max; },
                        [&](const auto& rod) { out << rod.start << rod.end << rod.radius; },
                        [&](const MeshId& mesh) { out << std::quoted(mesh.id); }},
             object.shape);
  const auto& [linear, translation] = object.world_from_local;
  out << ' ' << linear[0] << linear[1] << linear[2] << translation;
  out << object.layers << ' ' << object.hidden << object.double_sided;
  for (const auto& [key, value] : object.metadata) out << std::quoted(key) << std::quoted(value);
  for (const std::string& group : object.groups) out << " in " << std::quoted(group);
}

}  // namespace

std::string bits_of(Revision revision, const Scene& scene) {
  std::ostringstream out;
  out << std::hexfloat << revision << ' ' << scene.options().keep_revisions << ' '
      << scene.options().up << '\n';
  scene.meshes().for_each([&](const std::string& id, const MeshPtr& mesh) {
    const MeshArrays& arrays = mesh->arrays();
    out << std::quoted(id) << arrays.positions << arrays.indices << arrays.face_sizes << arrays.uvs
        << arrays.primitive_size() << arrays.reversed_winding << arrays.double_sided_faces << '\n';
  });
  scene.objects().for_each([&](const std::string& /*id*/, const Tlas::Entry& object) {
    print(out, object->object());
    out << '\n';
  });
  return out.str();
}

SceneBits bits_of(Store& store) {
  SceneBits bits;
  for (const std::string& name : store.list().scenes) {
    const auto [revision, contents] = store.load(name);
    bits[name] = bits_of(revision, Scene().edited(contents));
  }
  return bits;
}

SceneBits bits_after_crash(const std::filesystem::path& folder) {
  const ScratchFolder remains;
  std::filesystem::copy(folder, remains.path());
  return bits_of(*open_sqlite_store(remains.path()));
}

void commit(Store& store, std::string_view scene, Revision revision, const Edit& edit) {
  store.commit(std::array{Change{scene, revision, &edit}});
}

MeshPtr repeated_triangle(std::size_t count) {
  // On a line, so that no time goes into a tree.
  MeshArrays arrays{{0, 0, 0, 1, 0, 0, 2, 0, 0}, std::vector<std::uint32_t>(3 * count), {}};
  for (std::uint32_t i = 0; i < arrays.indices.size(); ++i) arrays.indices[i] = i % 3;
  return std::make_shared<const Mesh>(std::move(arrays));
}

}  // namespace hitscan::test
