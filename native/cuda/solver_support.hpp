// cuSOLVER takes one matrix at a time, so small ones, and large batches of middling ones, get a thread each.
#pragma once

#include "cuda/step.hpp"

namespace gyre::core::cuda {

inline constexpr const char* kNeedsLaneCount = "cuSOLVER needs its lane count on the host";

/// `work` is about how many multiplications each thread makes.
inline bool suitsOneThread(int64_t size, int64_t work, int64_t entries) {
  // The threads work side by side, while cuSOLVER's calls come one after another.
  constexpr int64_t kLargestSize = 64, kWorkPerCall = 2048, kMostCalls = 512;
  return size <= kLargestSize && work <= kWorkPerCall * std::min(entries, kMostCalls);
}

/// What one cuSOLVER routine asks for. It is known only on a GPU, so it is not part of the scratch area.
struct WorkspaceSize {
  size_t deviceBytes = 0, hostBytes = 0;

  void addTo(CaptureNeeds& needs) const {
    if (hostBytes != 0) fail(ErrorCode::device, "cuSOLVER works on the host, so it cannot be captured");
    needs.workBytes = std::max<uint64_t>(needs.workBytes, deviceBytes);
  }
};

class Workspace {
 public:
  Workspace(Backend& backend, WorkspaceSize size) {
    if (size.hostBytes != 0) {
      host_ = Buffer(size.hostBytes);
      waitForTheRoutine_ = Resource(backend.gpu, [] {});
    }
    device_ = backend.workArea.reserve(size.deviceBytes)->data();
  }

  Pointer device() const { return device_; }
  std::byte* host() const { return host_.data(); }

 private:
  Buffer host_;
  Resource waitForTheRoutine_;
  Pointer device_;
};

inline WorkspaceSize luWorkspaceSize(Backend& backend, DType dtype, int64_t rows, int64_t columns) {
  const auto [handle, params] = backend.solver();
  const cudaDataType type = libraryTypeOf(dtype);
  WorkspaceSize bytes;
  check(backend.gpu.api().cusolver().getrfSize(handle, params, rows, columns, type, nullptr, rows, type,
                                               &bytes.deviceBytes, &bytes.hostBytes),
        "cusolverDnXgetrf_bufferSize");
  return bytes;
}

/// In place, on a matrix that is stored by columns. A zero pivot needs no notice: dividing by it gives the
/// infinities or NaN that are promised.
inline void factorLuByLibrary(Backend& backend, DType dtype, int64_t rows, int64_t columns, Pointer matrix,
                              Pointer pivots, Pointer info) {
  const auto [handle, params] = backend.solver();
  const cudaDataType type = libraryTypeOf(dtype);
  const WorkspaceSize bytes = luWorkspaceSize(backend, dtype, rows, columns);
  const Workspace workspace(backend, bytes);
  check(backend.gpu.api().cusolver().getrf(handle, params, rows, columns, type, matrix, rows,
                                           reinterpret_cast<int64_t*>(pivots), type, workspace.device(),
                                           bytes.deviceBytes, workspace.host(), bytes.hostBytes,
                                           reinterpret_cast<int*>(info)),
        "cusolverDnXgetrf");
}

}  // namespace gyre::core::cuda
