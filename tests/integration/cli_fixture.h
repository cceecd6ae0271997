#pragma once

#include <gmock/gmock.h>

#include <string>
#include <utility>
#include <vector>

#include "client/formats/proto_json.h"
#include "hitscan/client.h"
#include "tests/integration/server_process.h"

namespace hitscan::test {

using Words = std::vector<std::string>;

/// The real `hitscan` command, with a server of its own.
class Cli : public testing::Test {
 protected:
  Outcome hitscan(Words arguments, Words environment = {}) const {
    arguments.insert(arguments.begin(), HITSCAN_PROGRAM);
    environment.push_back("HITSCAN_SERVER=" + server.address());
    return run({std::move(arguments), std::move(environment)});
  }

  /// What a command that must succeed prints.
  std::string output_of(Words arguments) const {
    const Outcome outcome = hitscan(std::move(arguments));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

  template <class Response>
  Response json_of(Words arguments) const {
    arguments.emplace_back("--json");
    Response response;
    formats::parse_proto_json(output_of(std::move(arguments)), response);
    return response;
  }

  /// `objects` are Objects in JSON, with commas between them.
  void put(const std::string& objects) const {
    output_of({"load", folder.write("edit.json", R"({"putObjects": [)" + objects + "]}")});
  }

  Words object_ids() const {
    const auto list = json_of<v1::ListObjectsResponse>({"show", "--objects"});
    Words ids;
    for (const v1::Object& object : list.objects()) ids.push_back(object.id());
    return ids;
  }

  ServerProcess server;
  ScratchFolder folder;
};

/// Matches an `Outcome` that has no answer, and an error that names `cause`.
inline auto fails_with(int status, const std::string& cause) {
  return testing::AllOf(testing::Field("status", &Outcome::status, status),
                        testing::Field("out", &Outcome::out, ""),
                        testing::Field("err", &Outcome::err, testing::HasSubstr(cause)));
}

}  // namespace hitscan::test
