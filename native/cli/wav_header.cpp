#include "cli/wav_header.hpp"

#include <algorithm>
#include <cstdint>

#include "io/bytes.hpp"

namespace gyre::cli {
namespace {

constexpr size_t kFirstChunk = 12, kChunkHeader = 8;
/// Writers that cannot seek put a size at or just under 2 or 4 GiB.
constexpr uint64_t kLeastPlaceholder = 0x7F000000;
constexpr uint64_t kPcm = 1;

class WavFile {
 public:
  explicit WavFile(std::span<std::byte> bytes) : bytes_(bytes), bigEndian_(tag(0) == "RIFX") {}

  bool isWav() const { return (tag(0) == "RIFF" || bigEndian_ || tag(0) == "RF64") && tag(8) == "WAVE"; }

  void settle() {
    for (uint64_t chunk = kFirstChunk; chunk + kChunkHeader <= bytes_.size();) {
      const uint64_t size = get(chunk + 4, 4), body = chunk + kChunkHeader;
      if (tag(chunk) == "data") return settleData(body);
      if (body + size > bytes_.size()) return;
      if (tag(chunk) == "ds64" && size >= 24) wideSizes_ = body;
      if (tag(chunk) == "fmt " && size >= 16) settleFormat(body);
      chunk = body + size + size % 2;
    }
  }

 private:
  std::string_view tag(size_t offset) const {
    return core::asText(bytes_).substr(std::min(offset, bytes_.size()), 4);
  }

  std::byte& byteOf(size_t offset, size_t width, size_t significance) const {
    return bytes_[offset + (bigEndian_ ? width - 1 - significance : significance)];
  }

  uint64_t get(size_t offset, size_t width) const {
    uint64_t value = 0;
    for (size_t index = 0; index < width; ++index) {
      value |= std::to_integer<uint64_t>(byteOf(offset, width, index)) << (8 * index);
    }
    return value;
  }

  void put(size_t offset, size_t width, uint64_t value) {
    for (size_t index = 0; index < width; ++index) {
      byteOf(offset, width, index) = static_cast<std::byte>(value >> (8 * index));
    }
  }

  void settleFormat(size_t body) {
    const uint64_t channels = get(body + 2, 2);
    frameBytes_ = std::max<uint64_t>(get(body + 12, 2), 1);
    if (get(body, 2) != kPcm || channels == 0) return;
    // The bits that count stand at the top of their container.
    const uint64_t containerBits = frameBytes_ / channels * 8;
    if (containerBits <= 32 && get(body + 14, 2) < containerBits) put(body + 14, 2, containerBits);
  }

  bool startsChunk(size_t offset) const {
    if (offset + kChunkHeader > bytes_.size()) return false;
    const std::string_view name = tag(offset);
    return std::all_of(name.begin(), name.end(),
                       [](char letter) { return letter >= ' ' && letter <= '~'; }) &&
           get(offset + 4, 4) <= bytes_.size() - offset - kChunkHeader;
  }

  void settleData(size_t body) {
    const uint64_t present = bytes_.size() - body;
    const uint64_t declared = wideSizes_ != 0 ? get(wideSizes_ + 8, 8) : get(body - 4, 4);
    const bool placeholder =
        declared == 0 ? !startsChunk(body) : declared > present && declared >= kLeastPlaceholder;
    if (!placeholder && declared > present) {
      core::fail(core::ErrorCode::file, "the WAV file is cut short: its header promises ", declared,
                 " bytes of samples, and there are ", present);
    }
    if (!placeholder) return;
    const uint64_t frames = present / frameBytes_;
    if (wideSizes_ != 0) {
      put(wideSizes_, 8, bytes_.size() - kChunkHeader);
      put(wideSizes_ + 8, 8, frames * frameBytes_);
      put(wideSizes_ + 16, 8, frames);
    } else {
      put(4, 4, bytes_.size() - kChunkHeader);
      put(body - 4, 4, frames * frameBytes_);
    }
  }

  std::span<std::byte> bytes_;
  bool bigEndian_;
  size_t wideSizes_ = 0;  ///< where RF64 keeps its 64-bit sizes
  uint64_t frameBytes_ = 1;
};

}  // namespace

void settleWavHeader(std::span<std::byte> file) {
  WavFile wav(file);
  if (wav.isWav()) wav.settle();
}

}  // namespace gyre::cli
