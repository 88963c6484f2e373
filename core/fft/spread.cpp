// A lone transform that fits in the cache. After one pass its subsequences are independent, and each takes a
// lane.
#include <algorithm>

#include "fft/algorithms.hpp"
#include "fft/group_passes.hpp"
#include "fft/roots.hpp"

namespace gyre::core::fft {
namespace {

template <class T>
class SpreadPlan final : public RowPlan<T> {
 public:
  SpreadPlan(const Kernels<T>& kernels, size_t length, size_t radix)
      : kernels_(kernels.radices[radix]),
        radix_(radix),
        groups_(radix / kernels.lanes),
        passes_(kernels, length / radix, Source::work),
        twiddles_(kernels, (passes_.length() + kernels.lanes) * (radix - 1)) {
    const Roots roots(length);
    const size_t span = passes_.length();
    size_t index = 0;
    for (size_t next = 0; next < span; next += kernels.lanes) {
      const size_t start = std::min(next, span - kernels.lanes);
      for (size_t bin = 1; bin < radix; ++bin) {
        for (size_t i = 0; i < kernels.lanes; ++i) twiddles_.set(index++, roots(bin * (start + i)));
      }
    }
    this->addTable(passes_.tableBytes() + twiddles_.bytes());
    this->addScratch(passes_.groupBytes(groups_));
  }

  void run(const Rows<T>& rows, std::byte* scratch) const override {
    const Groups<T> work{scratchAt<T>(scratch, 0), groups_, passes_.groupStride()};
    for (size_t row = 0; row < rows.count; ++row) {
      kernels_.spread[rows.inverse](rows.inputRow(row), passes_.length(), twiddles_.data(), work);
      passes_.leave(work, {rows.outputRow(row), 2 * radix_, rows.scale, rows.inverse});
    }
  }

 private:
  const RadixKernels<T>& kernels_;
  size_t radix_;
  size_t groups_;
  GroupPasses<T> passes_;
  BlockTable<T> twiddles_;
};

}  // namespace

template <class T>
SharedRowPlan<T> makeSpreadPlan(const Kernels<T>& kernels, size_t length, size_t radix) {
  return std::make_shared<SpreadPlan<T>>(kernels, length, radix);
}

template SharedRowPlan<float> makeSpreadPlan(const Kernels<float>&, size_t, size_t);
template SharedRowPlan<double> makeSpreadPlan(const Kernels<double>&, size_t, size_t);

}  // namespace gyre::core::fft
