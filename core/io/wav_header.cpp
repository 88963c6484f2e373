#include "io/wav_header.hpp"

#include <algorithm>
#include <cstdint>

namespace gyre::core {
namespace {

constexpr size_t kFirstChunk = 12, kChunkHeader = 8;
/// Writers that cannot seek put a size at or just under 2 or 4 GiB.
constexpr uint64_t kLeastPlaceholder = 0x7F000000;
constexpr uint64_t kExtensible = 0xFFFE;
/// Places in the `fmt ` chunk.
constexpr size_t kChannels = 2, kRate = 4, kByteRate = 8, kBlockBytes = 12, kBits = 14, kSubformat = 24;

/// Where a sample's container has bytes to spare.
enum class Padding : uint8_t { none, below, above, silence };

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
      if (tag(chunk) == "fmt " && size >= kBits + 2) readFormat(body, size);
      chunk = body + size + size % 2;
    }
  }

  /// Once it is settled.
  WavLayout layout() const {
    if (format_ == 0 || samples_.data() == nullptr)
      fail(ErrorCode::file, "the WAV file has no ", format_ == 0 ? "format" : "samples",
           "; it may be cut short");
    return {encoding_,
            get(format_ + kChannels, 2),
            get(format_ + kRate, 4),
            (get(format_ + kBits, 2) + 7) / 8,
            bigEndian_,
            samples_};
  }

 private:
  std::string_view tag(size_t offset) const {
    return asText(bytes_).substr(std::min(offset, bytes_.size()), 4);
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

  void readFormat(size_t format, uint64_t size) {
    const bool extensible = get(format, 2) == kExtensible && size >= kSubformat + 4;
    encoding_ = extensible ? get(format + kSubformat, 4) : get(format, 2);
    format_ = format;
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
    const size_t sizeField = wideSizes_ != 0 ? wideSizes_ + 8 : body - 4, sizeWidth = wideSizes_ != 0 ? 8 : 4;
    const uint64_t declared = get(sizeField, sizeWidth);
    const bool placeholder =
        declared == 0 ? !startsChunk(body) : declared > present && declared >= kLeastPlaceholder;
    if (!placeholder && declared > present) {
      fail(ErrorCode::file, "the WAV file is cut short: its header promises ", declared,
           " bytes of samples, and there are ", present);
    }
    // libsndfile cuts any other placeholder down to the file's length by itself.
    if (placeholder && (declared == 0 || declared > INT64_MAX)) put(sizeField, sizeWidth, present);
    samples_ = bytes_.subspan(body, placeholder ? present : declared);
    if (encoding_ == kWavIntegers) settleContainers(body, samples_.size(), !placeholder);
  }

  /// What the containers in `size` bytes from `data` have in common, if each holds `packed` bytes of sample.
  Padding paddingOf(size_t data, uint64_t size, uint64_t container, uint64_t packed) const {
    const uint64_t lowBits = (uint64_t{1} << 8 * (container - packed)) - 1;
    bool silent = true, below = true, above = packed == 3;
    for (uint64_t offset = 0; offset + container <= size && (below || above); offset += container) {
      const uint64_t word = get(data + offset, container);
      silent &= word == 0;
      below &= (word & lowBits) == 0;
      // ALSA records 24 bits at the bottom, under zeros or under copies of their sign.
      above &= word >> 24 == 0 || word >> 23 == 0x1FF;
    }
    if (silent) return Padding::silence;
    return below ? Padding::below : above ? Padding::above : Padding::none;
  }

  /// A block may be wider than its samples because they are padded, or because its size is wrong. libsndfile
  /// takes them as packed, except that for 24 bits in 4 bytes it guesses. The data shows which is true.
  void settleContainers(size_t data, uint64_t size, bool exactSize) {
    const uint64_t channels = get(format_ + kChannels, 2), block = get(format_ + kBlockBytes, 2);
    const uint64_t packed = (get(format_ + kBits, 2) + 7) / 8;
    if (channels == 0 || packed == 0 || block % channels != 0) return;
    const uint64_t container = block / channels;
    if (container <= packed || container > 4) return;

    const bool wholeBlocks = size % block == 0;
    // Some writers count the byte that makes a chunk's length even.
    const bool onlyBlocksFit = exactSize && wholeBlocks && size % (packed * channels) > 1;
    // Sparse samples can look like padding, so the data has no say against a rate of bytes that tells.
    const bool rateIsPacked = get(format_ + kByteRate, 4) == get(format_ + kRate, 4) * packed * channels;
    const Padding padding = !rateIsPacked && (wholeBlocks || !exactSize)
                                ? paddingOf(data, size, container, packed)
                                : Padding::none;
    // Silence could be either. Padding is usual for 24 bits, and rare for fewer.
    const bool padded = padding == Padding::silence ? packed == 3 : padding != Padding::none || onlyBlocksFit;
    if (padding == Padding::above) {
      for (size_t word = data; word + 4 <= data + size; word += 4) put(word, 4, get(word, 4) << 8);
    }
    if (padded) {
      put(format_ + kBits, 2, 8 * container);
    } else if (packed == 3) {
      put(format_ + kBlockBytes, 2, packed * channels);
    }
  }

  std::span<std::byte> bytes_;
  bool bigEndian_;
  size_t wideSizes_ = 0;  ///< where RF64 keeps its 64-bit sizes
  size_t format_ = 0;     ///< where the `fmt ` chunk is
  uint64_t encoding_ = 0;
  Bytes samples_;
};

}  // namespace

void settleWavHeader(std::span<std::byte> file) {
  WavFile wav(file);
  if (wav.isWav()) wav.settle();
}

WavLayout wavLayoutOf(std::span<std::byte> file) {
  WavFile wav(file);
  if (!wav.isWav()) fail(ErrorCode::file, "this is not a WAV file: it does not begin with RIFF and WAVE");
  wav.settle();
  return wav.layout();
}

}  // namespace gyre::core
