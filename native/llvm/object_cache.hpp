// Object code on disk. Whatever goes wrong here only means that the code is compiled again.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace gyre::core::llvm {

class ObjectCache {
 public:
  /// An empty path turns it off. So does a folder that anyone but this user can write to, as its files are
  /// run.
  explicit ObjectCache(std::filesystem::path folder, uint64_t mostBytes = uint64_t{256} << 20)
      : folder_(std::move(folder)), mostBytes_(mostBytes) {}

  /// GYRE_CODE_CACHE, or else `gyre/code` in the user's cache folder.
  static std::filesystem::path usualFolder();

  /// The key is all that the object follows from. A file holds it whole, so two keys can never be confused.
  std::optional<std::string> find(const std::string& key) const;
  void keep(const std::string& key, const std::string& object) const;

 private:
  bool isPrivate() const;
  std::filesystem::path fileOf(const std::string& key) const;
  /// Removes the oldest files until the rest fit.
  void trim() const;

  std::filesystem::path folder_;
  uint64_t mostBytes_;
};

}  // namespace gyre::core::llvm
