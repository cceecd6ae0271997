#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <cmath>
#include <map>
#include <span>

#include "tests/client/formats/samples.h"

namespace hitscan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

namespace fs = std::filesystem;

/// From Debian's assimp-testmodels.
const fs::path real_files = "/usr/share/assimp/models";

/// Each file that is refused, and a part of the reason.
const std::map<std::string, std::string> refusals = {
    {"Collada/cameras.dae", "no faces, lines or points"},
    {"Collada/lights.dae", "no faces, lines or points"},
    {"FBX/transparentTest.fbx", "header is damaged"},
    {"OBJ/box_UTF16BE.obj", "UTF-16"},
    {"OBJ/number_formats.obj", "3.1+e2"},
    {"OFF/invalid.off", "a face has no corners"},
    {"PLY/issue623.ply", "not a number of its declared type"},
    {"glTF/BoxTextured-glTF-Binary/BoxTextured.glb", "cut short"},
    {"glTF/BoxTextured-glTF-Embedded/BoxTextured.gltf", "glTF 1"},
    {"glTF/BoxTextured-glTF-MaterialsCommon/BoxTextured.gltf", "glTF 1"},
    {"glTF/BoxTextured-glTF/BoxTextured.gltf", "glTF 1"},
    {"glTF/CesiumMilkTruck/CesiumMilkTruck.gltf", "glTF 1"},
    {"glTF/IncorrectVertexArrays/Cube_v1.gltf", "glTF 1"},
    {"glTF/TwoBoxes/TwoBoxes.gltf", "glTF 1"},
    {"glTF2/BoxWithInfinites-glTF-Binary/BoxWithInfinites.glb", "-inf"},
    {"glTF2/IncorrectVertexArrays/Cube.gltf", "TRIANGLES mode cannot have 35 vertices"},
    {"glTF2/IndexOutOfRange/AllIndicesOutOfRange.gltf", "out-of-range"},
    {"glTF2/IndexOutOfRange/IndexOutOfRange.gltf", "out-of-range"},
    {"glTF2/MissingBin/BoxTextured.gltf", "BoxTextured0.bin"},
    {"glTF2/RecursiveNodes/RecursiveNodes.gltf", "its own ancestor"},
    {"glTF2/SchemaFailures/sceneWrongType.gltf", "must be number"},
    {"glTF2/TestNoRootNode/NoScene.gltf", "no faces, lines or points"},
    {"glTF2/TestNoRootNode/SceneWithoutNodes.gltf", "no faces, lines or points"},
    {"glTF2/wrongTypes/badArray.gltf", "meshes[0]"},
    {"invalid/OutOfMemory.off", "not a count of vertices"},
    {"invalid/empty.obj", "is empty"},
    {"invalid/empty.off", "is empty"},
    {"invalid/empty.ply", "is empty"},
    {"invalid/malformed.obj", "not a vertex number"},
    {"invalid/malformed2.obj", "3 corners"},
};

/// The same, by name and size, for those that only some versions of the package have.
const std::map<std::pair<std::string, std::uintmax_t>, std::string> refusals_in_some_versions = {
    {{"PLY/pond.0.ply", 2'171'788}, "cut short"},
    {{"invalid/crash-30d6d0f7c529b3b66b4131700b7a4580cd7082df.ply", 159}, "cut short"},
};

/// The triangles that these declare. Assimp drops a translation of 0.0001 from the FBX file,
/// and refuses the others.
const std::map<std::string, std::size_t> beyond_assimp = {
    {"Collada/cube_UTF16LE.dae", 12},           {"Collada/library_animation_clips.dae", 52},
    {"FBX/embedded_ascii/box.FBX", 12},         {"glTF2/issue_3269/texcoord_crash.gltf", 10},
    {"glTF2/wrongTypes/badExtension.gltf", 12}, {"glTF2/wrongTypes/badNumber.gltf", 12},
    {"glTF2/wrongTypes/badObject.gltf", 12},    {"glTF2/wrongTypes/badString.gltf", 12},
    {"glTF2/wrongTypes/badUint.gltf", 12},      {"invalid/box_nested_animation_4286.dae", 12}};

/// What a file draws, with every instance.
struct Totals {
  std::size_t triangles = 0;
  std::size_t lines = 0;
  std::size_t points = 0;
  std::array<double, 3> low = {HUGE_VAL, HUGE_VAL, HUGE_VAL};
  std::array<double, 3> high = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void include(const std::array<double, 3>& point) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], point[axis]);
      high[axis] = std::max(high[axis], point[axis]);
    }
  }
};

Totals totals_of(const formats::Model& model) {
  Totals totals;
  for (const v1::Object& object : model.edit.put_objects()) {
    const v1::Mesh& mesh =
        *std::ranges::find(model.edit.put_meshes(), object.mesh_id(), &v1::Mesh::id);
    const int corners = mesh.indices().empty() ? mesh.positions_size() / 3 : mesh.indices_size();
    if (mesh.topology() == v1::TOPOLOGY_POINTS) {
      totals.points += corners;
    } else if (mesh.topology() == v1::TOPOLOGY_LINES) {
      totals.lines += corners / 2;
    } else {
      totals.triangles +=
          mesh.face_sizes().empty() ? corners / 3 : corners - 2 * mesh.face_sizes_size();
    }
    for (int i = 0; i < corners; ++i) {
      const int x = 3 * (mesh.indices().empty() ? i : static_cast<int>(mesh.indices(i)));
      totals.include(
          placed(object, {mesh.positions(x), mesh.positions(x + 1), mesh.positions(x + 2)}));
    }
  }
  return totals;
}

aiMatrix4x4 world_from(const aiNode* node) {
  return node == nullptr ? aiMatrix4x4() : world_from(node->mParent) * node->mTransformation;
}

/// Where the mesh's bones, or else its node, put each vertex.
std::vector<aiVector3D> posed_vertices(const aiScene& scene, const aiMesh& mesh,
                                       const aiMatrix4x4& world_from_local) {
  std::vector<aiVector3D> points(mesh.mNumVertices);
  std::vector<float> sums(mesh.mNumVertices);
  for (const aiBone* const bone : std::span(mesh.mBones, mesh.mNumBones)) {
    const aiMatrix4x4 joint =
        world_from(scene.mRootNode->FindNode(bone->mName)) * bone->mOffsetMatrix;
    for (const aiVertexWeight& share : std::span(bone->mWeights, bone->mNumWeights)) {
      points[share.mVertexId] += share.mWeight * (joint * mesh.mVertices[share.mVertexId]);
      sums[share.mVertexId] += share.mWeight;
    }
  }
  for (std::size_t i = 0; i < points.size(); ++i) {
    points[i] = sums[i] > 0 ? points[i] / sums[i] : world_from_local * mesh.mVertices[i];
  }
  return points;
}

void count_node(const aiScene& scene, const aiNode& node, const aiMatrix4x4& world_from_local,
                Totals& totals) {
  for (const unsigned index : std::span(node.mMeshes, node.mNumMeshes)) {
    const aiMesh& mesh = *scene.mMeshes[index];
    const std::vector points = posed_vertices(scene, mesh, world_from_local);
    const auto include = [&](unsigned vertex) {
      totals.include({points[vertex].x, points[vertex].y, points[vertex].z});
    };
    for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
      if (face.mNumIndices > 2) totals.triangles += face.mNumIndices - 2;
      if (face.mNumIndices == 2) ++totals.lines;
      if (face.mNumIndices == 1) ++totals.points;
      std::ranges::for_each(std::span(face.mIndices, face.mNumIndices), include);
    }
    for (unsigned vertex = 0; !mesh.HasFaces() && vertex < mesh.mNumVertices; ++vertex) {
      ++totals.points;
      include(vertex);
    }
  }
  for (const aiNode* const child : std::span(node.mChildren, node.mNumChildren)) {
    count_node(scene, *child, world_from_local * child->mTransformation, totals);
  }
}

Totals totals_by_assimp(const fs::path& path) {
  Assimp::Importer importer;
  const aiScene* const scene = importer.ReadFile(path, 0);
  Totals totals;
  if (scene == nullptr) {
    ADD_FAILURE() << importer.GetErrorString();
    return totals;
  }
  // Assimp gives a Collada file's root a transform for its unit and up axis.
  const bool is_collada = formats::extension_of(path).ends_with("ae");
  count_node(*scene, *scene->mRootNode,
             is_collada ? aiMatrix4x4() : scene->mRootNode->mTransformation, totals);
  return totals;
}

void expect_agreement(const fs::path& path) {
  const formats::Model model = formats::read_model(path);
  const Totals ours = totals_of(model);
  const Totals theirs = totals_by_assimp(path);
  EXPECT_THAT((std::array{ours.triangles, ours.lines, ours.points}),
              ElementsAre(theirs.triangles, theirs.lines, theirs.points));
  // Assimp leaves a Collada skin's bind shape to its bones.
  if (model.left_out.contains("skin") && formats::extension_of(path) == ".dae") return;
  double size = 0;
  for (int axis = 0; axis < 3; ++axis) size = std::max({size, -ours.low[axis], ours.high[axis]});
  EXPECT_THAT(ours.low, testing::Pointwise(testing::DoubleNear(1e-5 * size), theirs.low));
  EXPECT_THAT(ours.high, testing::Pointwise(testing::DoubleNear(1e-5 * size), theirs.high));
}

TEST(RealFiles, EachHasTheCountsAndBoundsThatAssimpFindsOrIsRefusedWithItsReason) {
  if (!is_directory(real_files)) GTEST_SKIP() << "conda-forge has no assimp-testmodels";
  std::size_t read = 0;
  std::size_t refused = 0;
  for (const auto& entry : fs::recursive_directory_iterator(real_files)) {
    if (!is_model(entry.path())) continue;
    const std::string name = entry.path().lexically_relative(real_files);
    SCOPED_TRACE(name);
    const auto complaint = [&] {
      return complaint_of([&] { return formats::read_model(entry.path()); });
    };
    if (refusals.contains(name)) {
      EXPECT_THAT(complaint(), HasSubstr(refusals.at(name)));
      ++refused;
    } else if (const std::pair key(name, entry.file_size());
               refusals_in_some_versions.contains(key)) {
      EXPECT_THAT(complaint(), HasSubstr(refusals_in_some_versions.at(key)));
    } else if (beyond_assimp.contains(name)) {
      EXPECT_EQ(totals_of(formats::read_model(entry.path())).triangles, beyond_assimp.at(name));
    } else {
      EXPECT_NO_THROW(expect_agreement(entry.path()));
      ++read;
    }
  }
  EXPECT_EQ(refused, refusals.size());
  EXPECT_GE(read, 100);
}

}  // namespace
}  // namespace hitscan::test
