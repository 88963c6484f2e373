#include <cstring>
#include <vector>

#include "fuzzing.hpp"
#include "io/wav.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gyre::core;
  return fuzz(data, size, [](Bytes bytes) {
    std::vector<std::byte> copy(bytes.begin(), bytes.end());
    const Audio audio = readWav(copy, DType::float32);
    require([&] {
      Buffer file = writeWav(audio.samples.view(), 8000);
      const Tensor back = readWav({file.data(), file.size()}, DType::float32).samples;
      return describe(back.type()) == describe(audio.samples.type()) &&
             std::memcmp(back.data(), audio.samples.data(), back.type().bytes()) == 0;
    });
  });
}
