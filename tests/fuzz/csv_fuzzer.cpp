#include <array>

#include "fuzzing.hpp"
#include "io/csv.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace gyre::core;
  return fuzz(data, size, [](Bytes bytes) {
    // The length picks the options, so that the seeds can be ordinary files.
    constexpr std::array<std::optional<char>, 3> kMarks{std::nullopt, '.', ','};
    constexpr std::array<std::optional<bool>, 3> kHeaders{std::nullopt, true, false};
    const int rank = static_cast<int>(bytes.size() % 3);
    const Tensor table = readCsv(bytes, {rank, kMarks[bytes.size() / 3 % 3], kHeaders[bytes.size() / 9 % 3]});
    require([&] {
      const std::string written = writeCsv(table.view(), ',');
      return writeCsv(readCsv(asBytes(written), {rank}).view(), ',') == written;
    });
  });
}
