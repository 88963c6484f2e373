#include "llvm/object_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <vector>

namespace gyre::core::llvm {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".gyre-code";
/// Reading the folder takes longer than compiling, so only about one write in so many does.
constexpr size_t kWritesPerTrim = 16;
constexpr uintmax_t kLargestObject = 64 << 20;

size_t hashOf(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

std::string checksumOf(std::string_view object) {
  const size_t hash = hashOf(object);
  return {reinterpret_cast<const char*>(&hash), sizeof hash};
}

}  // namespace

fs::path ObjectCache::usualFolder() {
  if (const char* chosen = std::getenv("GYRE_CODE_CACHE")) return chosen;
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "gyre/code";
  return home != nullptr && *home == '/' ? fs::path(home) / ".cache/gyre/code" : fs::path();
}

bool ObjectCache::isPrivate() const {
  struct stat status {};
  return stat(folder_.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

fs::path ObjectCache::fileOf(const std::string& key) const {
  return folder_ / (std::to_string(hashOf(key)) + kExtension);
}

// A file is the key, the object's checksum, and the object.
std::optional<std::string> ObjectCache::find(const std::string& key) const {
  if (!isPrivate()) return {};
  std::error_code error;
  const uintmax_t size = fs::file_size(fileOf(key), error);
  const size_t start = key.size() + sizeof(size_t);
  if (error || size <= start || size > start + kLargestObject) return {};
  std::string bytes(size, '\0');
  std::ifstream(fileOf(key), std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size));
  std::string object = bytes.substr(start);
  return bytes.starts_with(key + checksumOf(object)) ? std::optional(std::move(object)) : std::nullopt;
}

void ObjectCache::keep(const std::string& key, const std::string& object) const {
  std::error_code error;
  fs::create_directories(folder_.parent_path(), error);
  mkdir(folder_.c_str(), S_IRWXU);
  if (!isPrivate()) return;

  // Another process sees the whole file or none.
  std::string draft = fileOf(key).replace_extension().string() + "-XXXXXX" + kExtension;
  const int file = mkstemps(draft.data(), static_cast<int>(std::string_view(kExtension).size()));
  if (file < 0) return;
  const std::string bytes = key + checksumOf(object) + object;
  const bool isWhole = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
  if (close(file) != 0 || !isWhole || rename(draft.c_str(), fileOf(key).c_str()) != 0) unlink(draft.c_str());
  if (hashOf(key) % kWritesPerTrim == 0) trim();
}

void ObjectCache::trim() const {
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code gone;
    if (entry->path().extension() == kExtension)
      files.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::sort(files.rbegin(), files.rend());
  uint64_t bytes = 0;
  for (const auto& [time, path] : files) {
    const uintmax_t size = fs::file_size(path, error);
    if (!error && (bytes += size) > mostBytes_) fs::remove(path, error);
  }
}

}  // namespace gyre::core::llvm
