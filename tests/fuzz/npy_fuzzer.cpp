#include <cstring>

#include "fuzzing.hpp"
#include "io/npy.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gyre::core;
  return fuzz(data, size, [](Bytes bytes) {
    const Tensor tensor = readNpy(bytes);
    require([&] {
      const Buffer file = writeNpy(tensor.view());
      const Tensor back = readNpy({file.data(), file.size()});
      return describe(back.type()) == describe(tensor.type()) &&
             std::memcmp(back.data(), tensor.data(), tensor.type().bytes()) == 0;
    });
  });
}
