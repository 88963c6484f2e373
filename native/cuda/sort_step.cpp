#include "cuda/sorter.hpp"

namespace gyre::core::cuda {
namespace {

/// Of the SortEntry that `entryFor` gives.
int64_t entryWordsOf(DType dtype) { return std::max<int64_t>(bytesOf(dtype) / 4, 1); }

class SortStep final : public GpuStep {
 public:
  SortStep(const Lines& lines, const Site& site, bool givesOrder)
      : lines_(lines),
        sorter_(site, lines.outer * lines.inner, lines.length, entryWordsOf(lines.dtype)),
        sortTiles_(site.kernel("SortArguments", "sortTilesOfLines", typeName(lines.dtype))) {
    const int64_t words = entryWordsOf(lines.dtype);
    write_ = givesOrder ? site.kernel("SortArguments", "writeOrder", text(words))
                        : site.kernel("SortArguments", "writeSorted",
                                      text(words, ", ", unitName(bytesOf(lines.dtype))));
    reserve(sorter_.scratchBytes());
    // Entries are read from anywhere in a line, so a sort in place works from a copy.
    if (givesOrder || site.task.inputs[0].slot != site.task.outputs[0].slot) return;
    copy_ = site.kernel("CopyArguments", "copy", unitName(bytesOf(lines.dtype)));
    copied_ = reserve(elements() * bytesOf(lines.dtype));
  }

  void enqueue(const Call& call) const override {
    SortArguments arguments{.extent = call.extent(elements()),
                            .from = copy_ ? call.scratch + copied_ : call.inputs[0],
                            .to = call.outputs[0],
                            .entries = call.scratch,
                            .length = lines_.length,
                            .inner = lines_.inner};
    if (copy_) call.launch(*copy_, CopyArguments{arguments.extent, call.inputs[0], arguments.from});
    call.launch(sortTiles_, sorter_.tiles(), arguments);
    arguments.entries = sorter_.merge(call, arguments.extent);
    call.launch(write_, arguments);
  }

 private:
  int64_t elements() const { return lines_.outer * lines_.length * lines_.inner; }

  Lines lines_;
  Sorter sorter_;
  KernelId sortTiles_, write_ = 0;
  std::optional<KernelId> copy_;
  uint64_t copied_ = 0;
};

}  // namespace

StepPtr makeStep(const SortWork& work, const Site& site) {
  return std::make_unique<SortStep>(work, site, false);
}
StepPtr makeStep(const ArgsortWork& work, const Site& site) {
  return std::make_unique<SortStep>(work, site, true);
}

}  // namespace gyre::core::cuda
