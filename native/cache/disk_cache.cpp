#include "cache/disk_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace gyre::core {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".gyre-code";
/// Files with any extension that begins so are trimmed.
constexpr const char* kFamily = ".gyre-";
constexpr size_t kDigestLength = 16;
/// Reading the folder takes longer than compiling, so it is done about so often while the cache fills once.
constexpr uint64_t kTrimsPerFilling = 64;
constexpr uintmax_t kLargestObject = 64 << 20;

uint64_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

}  // namespace

std::string digestOf(std::string_view bytes) {
  char digits[kDigestLength + 1];
  std::snprintf(digits, sizeof digits, "%016" PRIx64, hashOf(bytes));
  return digits;
}

fs::path DiskCache::usualFolder(const char* variable, const char* name) {
  if (const char* chosen = std::getenv(variable)) return chosen;
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "gyre" / name;
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/gyre" / name : fs::path();
}

bool DiskCache::isPrivate() const {
  struct stat status {};
  return stat(folder_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path DiskCache::fileOf(const std::string& key) const { return folder_ / (digestOf(key) + kExtension); }

// A file is the key, the object's digest, and the object.
std::optional<std::string> DiskCache::find(const std::string& key) const {
  if (!isPrivate()) return {};
  std::error_code error;
  const uintmax_t size = fs::file_size(fileOf(key), error);
  const size_t start = key.size() + kDigestLength;
  if (error || size <= start || size > start + kLargestObject) return {};
  std::string bytes(size, '\0');
  std::ifstream(fileOf(key), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
  std::string object = bytes.substr(start);
  if (!bytes.starts_with(key + digestOf(object))) return {};
  fs::last_write_time(fileOf(key), fs::file_time_type::clock::now(), error);
  return object;
}

void DiskCache::keep(const std::string& key, const std::string& object) const {
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!isPrivate()) return;

  // Another process sees the whole file or none.
  std::string draft = fileOf(key).replace_extension().string() + "-XXXXXX" + kExtension;
  const int file = mkstemps(draft.data(), static_cast<int>(std::string_view(kExtension).size()));
  if (file < 0) return;
  const std::string bytes = key + digestOf(object) + object;
  const bool isWhole = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(file) != 0 || !isWhole || rename(draft.c_str(), fileOf(key).c_str()) != 0) unlink(draft.c_str());
  if (hashOf(key) % (mostBytes_ / kTrimsPerFilling + 1) < bytes.size()) trim();
}

void DiskCache::trim() const {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code gone;
    if (entry->path().extension().string().starts_with(kFamily))
      files.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::sort(files.rbegin(), files.rend());
  uint64_t bytes = 0;
  for (const auto& [time, path] : files) {
    const uintmax_t size = fs::file_size(path, error);
    if (!error && (bytes += size) > mostBytes_) fs::remove(path, error);
  }
}

}  // namespace gyre::core
