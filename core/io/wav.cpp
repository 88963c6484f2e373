#include "io/wav.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "io/wav_header.hpp"

namespace gyre::core {
namespace {

// G.711's samples have a sign, three bits of exponent and four of mantissa, stored with some bits inverted.

double fromMuLaw(uint64_t word) {
  const uint64_t bits = ~word;
  const auto size = static_cast<double>((((bits & 15) * 8 + 132) << (bits >> 4 & 7)) - 132);
  return ((bits & 128) != 0 ? -size : size) / 32768;
}

double fromALaw(uint64_t word) {
  const uint64_t bits = word ^ 0x55, exponent = bits >> 4 & 7, mantissa = (bits & 15) * 16 + 8;
  const auto size = static_cast<double>(exponent == 0 ? mantissa : (mantissa + 256) << (exponent - 1));
  return ((bits & 128) != 0 ? size : -size) / 32768;
}

/// From a sample's bits, at the top of 64.
using SampleDecoder = double (*)(uint64_t word);

SampleDecoder decoderFor(const WavLayout& layout) {
  const uint64_t bytes = layout.sampleBytes;
  if (layout.encoding == kWavIntegers && bytes == 1)
    return [](uint64_t word) { return static_cast<double>(word >> 56) / 128 - 1; };
  if (layout.encoding == kWavIntegers && bytes >= 2 && bytes <= 8)
    return [](uint64_t word) { return static_cast<double>(static_cast<int64_t>(word)) * 0x1p-63; };
  if (layout.encoding == kWavFloats && bytes == 4)
    return [](uint64_t word) -> double { return std::bit_cast<float>(static_cast<uint32_t>(word >> 32)); };
  if (layout.encoding == kWavFloats && bytes == 8)
    return [](uint64_t word) { return std::bit_cast<double>(word); };
  if (layout.encoding == kWavALaw && bytes == 1) return [](uint64_t word) { return fromALaw(word >> 56); };
  if (layout.encoding == kWavMuLaw && bytes == 1) return [](uint64_t word) { return fromMuLaw(word >> 56); };
  fail(ErrorCode::file, "the WAV file's encoding, number ", layout.encoding, " with samples of ", bytes,
       " bytes, is not one of integers, floats, A-law or µ-law; convert it to one");
}

}  // namespace

void checkAudioType(const Type& type) {
  if (isComplex(type.dtype)) fail(ErrorCode::type, "audio cannot hold ", type, ", which is complex");
  if (type.rank() != 1 && (type.rank() != 2 || type.shape[0] < 1 || type.shape[0] > kMostChannels)) {
    fail(ErrorCode::shape, "audio is [samples] or [channels, samples] with 1 to ", kMostChannels,
         " channels, not ", type);
  }
}

Audio readWav(std::span<std::byte> file, DType dtype) {
  const WavLayout layout = wavLayoutOf(file);
  if (layout.channels < 1 || layout.channels > kMostChannels)
    fail(ErrorCode::file, "the WAV file has ", layout.channels, " channels, and not 1 to ", kMostChannels);
  if (layout.rate < 1 || layout.rate > INT32_MAX)
    fail(ErrorCode::file, "the WAV file's rate is ", layout.rate);
  const SampleDecoder decode = decoderFor(layout);
  const auto channels = static_cast<size_t>(layout.channels), bytes = static_cast<size_t>(layout.sampleBytes);
  const size_t frames = layout.samples.size() / (channels * bytes);
  Tensor samples(Type{dtype, {static_cast<int64_t>(channels), static_cast<int64_t>(frames)}});
  std::byte* const target = samples.data();
  const std::byte* source = layout.samples.data();
  for (size_t frame = 0; frame < frames; ++frame) {
    for (size_t place = frame; place < channels * frames; place += frames, source += bytes) {
      uint64_t word = 0;
      for (size_t index = 0; index < bytes; ++index)
        word = word >> 8 | std::to_integer<uint64_t>(source[layout.isBigEndian ? bytes - 1 - index : index])
                               << 56;
      if (dtype == DType::float64) {
        reinterpret_cast<double*>(target)[place] = decode(word);
      } else {
        reinterpret_cast<float*>(target)[place] = static_cast<float>(decode(word));
      }
    }
  }
  return {std::move(samples), static_cast<int>(layout.rate)};
}

Buffer writeWav(const TensorView& samples, uint32_t rate, size_t integerBits) {
  checkAudioType(samples.type);
  const bool holdsFloats = integerBits == 0;
  const int64_t frames = samples.type.shape.back().value();
  const int64_t channels = samples.type.rank() == 2 ? samples.type.shape[0].value() : 1;
  const size_t bytes = holdsFloats ? sizeof(float) : integerBits / 8;
  const uint64_t frameBytes = static_cast<uint64_t>(channels) * bytes,
                 dataBytes = frameBytes * static_cast<uint64_t>(frames);
  // A format other than integers also states that it has no extension, and how many frames there are.
  const uint64_t size = (holdsFloats ? 58 : 44) + dataBytes + dataBytes % 2;
  checkFileSize("the audio", size);
  if (frameBytes * rate > UINT32_MAX)
    fail(ErrorCode::limit, "a WAV file cannot hold ", channels, " channels at ", rate, " Hz");

  Buffer file(size);
  std::byte* end = file.data();
  const auto put = [&](uint64_t number, size_t width) {
    std::memcpy(std::exchange(end, end + width), &number, width);
  };
  const auto putChunk = [&](std::string_view tags, uint64_t length) {
    end = std::copy_n(asBytes(tags).data(), tags.size(), end);
    put(length, 4);
  };
  putChunk("RIFF", size - 8);
  putChunk("WAVEfmt ", holdsFloats ? 18 : 16);
  put(holdsFloats ? kWavFloats : kWavIntegers, 2);
  put(static_cast<uint64_t>(channels), 2);
  put(rate, 4);
  put(frameBytes * rate, 4);
  put(frameBytes, 2);
  put(8 * bytes, 2);
  if (holdsFloats) {
    put(0, 2);
    putChunk("fact", 4);
    put(static_cast<uint64_t>(frames), 4);
  }
  putChunk("data", dataBytes);
  const double fullScale = std::ldexp(0.5, static_cast<int>(integerBits));
  for (int64_t frame = 0; frame < frames; ++frame) {
    for (int64_t channel = 0; channel < channels; ++channel) {
      const double sample = samples.at(channel * frames + frame).real();
      if (holdsFloats) {
        put(std::bit_cast<uint32_t>(static_cast<float>(sample)), bytes);
        continue;
      }
      if (std::isnan(sample)) fail(ErrorCode::value, "sample ", frame, " is NaN, which integers cannot hold");
      const double level = std::clamp(std::nearbyint(sample * fullScale), -fullScale, fullScale - 1);
      put(static_cast<uint64_t>(static_cast<int64_t>(level)), bytes);
    }
  }
  put(0, dataBytes % 2);
  return file;
}

}  // namespace gyre::core
