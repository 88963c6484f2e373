#ifndef __EMSCRIPTEN__

#include "cache/disk_cache.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace gyre::core {
namespace {

namespace fs = std::filesystem;

class CodeCache : public ::testing::Test {
 protected:
  void TearDown() override { fs::remove_all(parent_); }
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder_), fs::directory_iterator()}; }

  const fs::path parent_ = fs::temp_directory_path() / ("gyre-cache-test-" + std::to_string(getpid()));
  const fs::path folder_ = parent_ / "code";
};

TEST_F(CodeCache, GivesBackWhatWasKeptUnderThatKeyInAPrivateFolder) {
  const DiskCache cache(folder_);
  EXPECT_EQ(cache.find("one"), std::nullopt);
  cache.keep("one", "first");
  cache.keep("two", "second");
  EXPECT_EQ(cache.find("one"), "first");
  EXPECT_EQ(cache.find("two"), "second");
  EXPECT_EQ(files().size(), 2U);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
}

TEST_F(CodeCache, IgnoresAFileWithAnyByteChangedOrMissing) {
  const DiskCache cache(folder_);
  cache.keep("key", "object");
  const auto size = static_cast<std::streamoff>(fs::file_size(files()[0]));
  for (std::streamoff place = 0; place < size; ++place) {
    std::fstream file(files()[0], std::ios::in | std::ios::out | std::ios::binary);
    const int byte = file.seekg(place).get();
    file.seekp(place).put(static_cast<char>(byte ^ 1)).flush();
    EXPECT_EQ(cache.find("key"), std::nullopt) << place;
    cache.keep("key", "object");
    fs::resize_file(files()[0], place);
    EXPECT_EQ(cache.find("key"), std::nullopt) << place;
    cache.keep("key", "object");
    EXPECT_EQ(cache.find("key"), "object");
  }
}

TEST_F(CodeCache, TrustsNoFolderThatOthersCanWriteTo) {
  const DiskCache cache(folder_);
  cache.keep("key", "object");
  fs::permissions(folder_, fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(cache.find("key"), std::nullopt);
  cache.keep("other", "object");
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(CodeCache, KeepsToItsSizeAndRemovesOnlyItsOwnFiles) {
  const DiskCache cache(folder_, 10'000);
  cache.keep("first", "object");
  std::ofstream(folder_ / "notes.txt") << std::string(20'000, 'x');
  for (int key = 0; key < 300; ++key) cache.keep(std::to_string(key), std::string(1000, 'x'));
  EXPECT_LE(files().size(), 10U);
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

}  // namespace
}  // namespace gyre::core

#endif
