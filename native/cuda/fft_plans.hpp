// cuFFT's plans, in a cache that is capped in bytes.
#pragma once

#include <array>
#include <list>
#include <map>
#include <memory>
#include <tuple>

#include "cuda/work_area.hpp"

namespace gyre::core::cuda {

/// A batch of transforms of `rank` neighbouring axes, as cuFFT plans it.
struct FftLayout {
  cufftType type = CUFFT_C2C;
  int rank = 1;
  std::array<Long, 3> sizes{};
  Long batch = 1;
  /// The batch is the fastest axis on both sides, not the slowest.
  bool interleaved = false;

  auto key() const { return std::tie(type, rank, sizes, batch, interleaved); }
  bool operator<(const FftLayout& other) const { return key() < other.key(); }
};

class FftPlans {
 public:
  FftPlans(Gpu& gpu, WorkArea& workArea, uint64_t mostBytes)
      : gpu_(gpu), workArea_(workArea), mostBytes_(mostBytes) {}

  /// `direction` is for complex transforms. An inverse real one destroys `from`.
  void execute(const FftLayout& layout, Pointer from, Pointer to, int direction);
  /// While `needs` are met, `execute` allocates nothing for this layout, and so can be captured.
  void prepare(const FftLayout& layout, CaptureNeeds& needs);
  /// Drops the plans and the work area, unless a graph holds them.
  void clear();

 private:
  struct Plan {
    FftLayout layout;
    cufftHandle handle = 0;
    size_t workBytes = 0;
    uint64_t tableBytes = 0;
    Resource owner;
  };
  using Plans = std::list<std::shared_ptr<Plan>>;

  std::shared_ptr<Plan> find(const FftLayout& layout);
  std::shared_ptr<Plan> make(const FftLayout& layout);
  void shrinkTo(uint64_t bytes);

  Gpu& gpu_;
  WorkArea& workArea_;
  uint64_t mostBytes_;
  uint64_t bytes_ = 0;
  Plans plans_;  ///< the latest used first
  std::map<FftLayout, Plans::iterator> places_;
};

}  // namespace gyre::core::cuda
