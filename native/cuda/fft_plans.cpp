#include "cuda/fft_plans.hpp"

#include "base/error.hpp"

namespace gyre::core::cuda {
namespace {

bool isSmooth(Long size) {
  for (const Long prime : {2, 3, 5, 7}) {
    while (size % prime == 0) size /= prime;
  }
  return size == 1;
}

/// cuFFT does not say what a plan holds, so this is an estimate: a fixed part, and for each axis its twiddles
/// or, at an awkward length, a chirp and its padded spectrum.
uint64_t tableBytesOf(const FftLayout& layout) {
  const bool isDouble = layout.type == CUFFT_Z2Z || layout.type == CUFFT_D2Z || layout.type == CUFFT_Z2D;
  Long entries = 0;
  for (int axis = 0; axis < layout.rank; ++axis) {
    const Long size = layout.sizes[static_cast<size_t>(axis)];
    entries += isSmooth(size) ? size : 9 * size;
  }
  return (1 << 20) + static_cast<uint64_t>(entries) * (isDouble ? 16 : 8);
}

template <class T>
T* typed(Pointer pointer) {
  return reinterpret_cast<T*>(pointer);
}

cufftResult start(const Cufft& cufft, cufftType type, cufftHandle plan, Pointer from, Pointer to,
                  int direction) {
  switch (type) {
    case CUFFT_C2C:
      return cufft.c2c(plan, typed<cufftComplex>(from), typed<cufftComplex>(to), direction);
    case CUFFT_R2C:
      return cufft.r2c(plan, typed<cufftReal>(from), typed<cufftComplex>(to));
    case CUFFT_C2R:
      return cufft.c2r(plan, typed<cufftComplex>(from), typed<cufftReal>(to));
    case CUFFT_Z2Z:
      return cufft.z2z(plan, typed<cufftDoubleComplex>(from), typed<cufftDoubleComplex>(to), direction);
    case CUFFT_D2Z:
      return cufft.d2z(plan, typed<cufftDoubleReal>(from), typed<cufftDoubleComplex>(to));
    default:
      return cufft.z2d(plan, typed<cufftDoubleComplex>(from), typed<cufftDoubleReal>(to));
  }
}

}  // namespace

void FftPlans::execute(const FftLayout& layout, Pointer from, Pointer to, int direction) {
  const Cufft& cufft = gpu_.api().cufft();
  const std::shared_ptr<Plan> plan = find(layout);
  if (plan->workBytes != 0)
    check(cufft.setWorkArea(plan->handle, workArea_.reserve(plan->workBytes)->data()), "cufftSetWorkArea");
  check(start(cufft, layout.type, plan->handle, from, to, direction), "cufftExec");
}

void FftPlans::prepare(const FftLayout& layout, CaptureNeeds& needs) {
  const std::shared_ptr<Plan> plan = find(layout);
  needs.workBytes = std::max<uint64_t>(needs.workBytes, plan->workBytes);
  needs.pins.push_back(plan);
}

std::shared_ptr<FftPlans::Plan> FftPlans::find(const FftLayout& layout) {
  if (const auto place = places_.find(layout); place != places_.end()) {
    plans_.splice(plans_.begin(), plans_, place->second);
    return plans_.front();
  }
  std::shared_ptr<Plan> plan;
  gpu_.withRoom([&] { plan = make(layout); });
  plans_.push_front(plan);
  places_[layout] = plans_.begin();
  bytes_ += plan->tableBytes;
  shrinkTo(mostBytes_);
  return plan;
}

std::shared_ptr<FftPlans::Plan> FftPlans::make(const FftLayout& layout) {
  const Cufft& cufft = gpu_.api().cufft();
  auto plan = std::make_shared<Plan>();
  plan->layout = layout;
  plan->tableBytes = tableBytesOf(layout);
  check(cufft.create(&plan->handle), "cufftCreate");
  plan->owner = Resource(gpu_, [&cufft, handle = plan->handle] { cufft.destroy(handle); });
  check(cufft.setAutoAllocation(plan->handle, 0), "cufftSetAutoAllocation");

  std::array<Long, 3> sizes = layout.sizes;
  std::array<Long, 3> input = sizes;
  std::array<Long, 3> output = sizes;
  const auto last = static_cast<size_t>(layout.rank - 1);
  if (layout.type == CUFFT_R2C || layout.type == CUFFT_D2Z) output[last] = sizes[last] / 2 + 1;
  if (layout.type == CUFFT_C2R || layout.type == CUFFT_Z2D) input[last] = sizes[last] / 2 + 1;
  // Without the stored sizes, cuFFT takes the data as packed and ignores strides and distances.
  const bool embeds = layout.interleaved;
  const Long stride = embeds ? layout.batch : 1;
  check(cufft.makePlan(plan->handle, layout.rank, sizes.data(), embeds ? input.data() : nullptr, stride, 1,
                       embeds ? output.data() : nullptr, stride, 1, layout.type, layout.batch,
                       &plan->workBytes),
        "cufftMakePlanMany64");
  check(cufft.setStream(plan->handle, gpu_.stream()), "cufftSetStream");
  return plan;
}

void FftPlans::shrinkTo(uint64_t bytes) {
  for (auto place = plans_.end(); place != plans_.begin() && bytes_ > bytes;) {
    if ((--place)->use_count() > 1) continue;
    bytes_ -= (*place)->tableBytes;
    places_.erase((*place)->layout);
    place = plans_.erase(place);
  }
}

void FftPlans::clear() {
  shrinkTo(0);
  workArea_.release();
}

}  // namespace gyre::core::cuda
