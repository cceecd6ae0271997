#include "client/cli/commands/pages.h"

#include <fmt/format.h>

#include <set>

namespace hitscan::cli {
namespace {

constexpr std::uint32_t largest_page = 10'000;

template <class Request, class Response>
Response join_pages(const Client& client, Response (Calls::*list)(const Request&) const,
                    Request request) {
  request.set_page_size(largest_page);
  Response all;
  do {
    const Response page = (client.*list)(request);
    all.MergeFrom(page);
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  all.clear_next_page_token();
  return all;
}

}  // namespace

v1::ListScenesResponse all_scenes(const Client& client) {
  return join_pages(client, &Client::list_scenes, {});
}

v1::ListObjectsResponse all_objects(const Client& client, const std::string& scene,
                                    const std::string& group) {
  v1::ListObjectsRequest request;
  request.set_scene(scene);
  request.set_group(group);
  return join_pages(client, &Client::list_objects, request);
}

v1::ListGroupsResponse all_groups(const Client& client, const std::string& scene) {
  v1::ListGroupsRequest request;
  request.set_scene(scene);
  return join_pages(client, &Client::list_groups, request);
}

GroupSizes group_sizes(const Client& client, const std::string& scene) {
  const v1::ListGroupsResponse list = all_groups(client, scene);
  GroupSizes sizes;
  for (const v1::GroupInfo& group : list.groups()) sizes[group.name()] = group.object_count();
  return sizes;
}

void require_group(const GroupSizes& sizes, const std::string& scene, const std::string& name) {
  if (sizes.contains(name)) return;
  throw std::runtime_error(fmt::format(R"(scene "{}" has no group "{}")", scene, name));
}

void require_objects(const Client& client, const std::string& scene,
                     const google::protobuf::RepeatedPtrField<std::string>& ids) {
  if (ids.empty()) return;
  std::set<std::string> missing(ids.begin(), ids.end());
  v1::ListObjectsRequest request;
  request.set_scene(scene);
  *request.mutable_objects()->mutable_ids() = ids;
  const v1::ListObjectsResponse present = join_pages(client, &Client::list_objects, request);
  for (const v1::Object& object : present.objects()) missing.erase(object.id());
  if (missing.empty()) return;
  throw std::runtime_error(
      fmt::format(R"(scene "{}" has no object "{}")", scene, *missing.begin()));
}

}  // namespace hitscan::cli
