#include "catalog/process_resources.h"

#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "tests/support/process.h"

namespace hitscan::test {
namespace {

struct Root : ScratchFolder {
  Root(const std::string& groups, std::map<std::string, std::string> files) {
    files["../../../proc/self/cgroup"] = groups;
    for (const auto& [name, text] : files) {
      const std::filesystem::path file = (path() / "sys/fs/cgroup" / name).lexically_normal();
      create_directories(file.parent_path());
      std::ofstream(file) << text << '\n';
    }
  }
};

TEST(ControlGroups, AQuotaOfEitherVersionLimitsTheThreads) {
  const std::size_t all = usable_processors(ScratchFolder().path());
  EXPECT_EQ(usable_processors(Root("0::/", {{"cpu.max", "100000 100000"}}).path()), 1);
  EXPECT_EQ(usable_processors(Root("0::/", {{"cpu.max", "max 100000"}}).path()), all);
  EXPECT_EQ(usable_processors(Root("0::/", {{"cpu.max", "150000 100000"}}).path()),
            std::min<std::size_t>(all, 2));
  EXPECT_EQ(
      usable_processors(
          Root("0::/a/b", {{"a/cpu.max", "5000 100000"}, {"a/b/cpu.max", "max 100000"}}).path()),
      1);
  for (const auto& [quota, count] : {std::pair{"50000", std::size_t{1}}, {"-1", all}}) {
    const Root root("3:cpuset:/\n2:cpu,cpuacct:/docker/a",
                    {{"cpu/cpu.cfs_quota_us", quota}, {"cpu/cpu.cfs_period_us", "100000"}});
    EXPECT_EQ(usable_processors(root.path()), count);
  }
}

TEST(ControlGroups, TheLeastLimitOfAnyAncestorIsThatOnMemory) {
  EXPECT_EQ(
      usable_memory(Root("0::/a/b", {{"a/memory.max", "7000"}, {"a/b/memory.max", "max"}}).path()),
      7000);
  EXPECT_EQ(usable_memory(Root("4:memory:/a", {{"memory/a/memory.limit_in_bytes", "9000"}}).path()),
            9000);
}

}  // namespace
}  // namespace hitscan::test
