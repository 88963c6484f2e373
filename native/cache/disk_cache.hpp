// Compiled code on disk. Whatever goes wrong here only means that the code is compiled again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace gyre::core {

/// Sixteen hexadecimal digits that depend on all of `bytes`.
std::string digestOf(std::string_view bytes);

class DiskCache {
 public:
  static constexpr uint64_t kUsualBytes = 256 << 20;
  /// An empty path turns it off. So does a folder that anyone but this user can write to, as its files are
  /// run.
  explicit DiskCache(std::filesystem::path folder, uint64_t mostBytes = kUsualBytes)
      : folder_(std::move(folder)), mostBytes_(mostBytes) {}

  /// What the environment variable names, or else `gyre/<name>` in the user's cache folder.
  static std::filesystem::path usualFolder(const char* variable, const char* name);

  /// The key is all that the object follows from. A file holds it whole, so two keys can never be confused.
  std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& object) const;

 private:
  bool isPrivate() const;
  std::filesystem::path fileOf(const std::string& key) const;
  /// Removes the files that were used longest ago, until the rest fit.
  void trim() const;

  std::filesystem::path folder_;
  uint64_t mostBytes_;
};

}  // namespace gyre::core
