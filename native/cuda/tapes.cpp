#include "cuda/tapes.hpp"

#include <bit>
#include <cstddef>

#include "runtime/failures.hpp"

namespace gyre::core::cuda {
namespace {

constexpr uint64_t kSmallestTable = 1024;
constexpr uint64_t kSmallestBlock = 64 << 10;
/// Growing makes room for this many more trips, as far as they fit in kHeadroomBytes.
constexpr uint64_t kHeadroomTrips = 64;
constexpr uint64_t kHeadroomBytes = 64 << 20;

}  // namespace

TapeKernels::TapeKernels(const Plan& plan, ModuleSource& source)
    : rehash(source.addCall("TapeArguments", "rehash")),
      lengths(source.addCall("TapeArguments", "tapeLengths")) {
  for (const Port& port : plan.outputs) {
    readers.push_back(
        port.tapes ? source.addCall("TapeArguments", text("readRows<", partName(port.type.dtype), ">")) : 0);
  }
}

TapeMemory::TapeMemory(Gpu& gpu, const Module& module, const TapeKernels& kernels, StatusRecord& status,
                       int64_t count)
    : gpu_(gpu),
      module_(module),
      kernels_(kernels),
      status_(status),
      headers_(gpu, static_cast<uint64_t>(count) * sizeof(TapeHeader)) {
  store_.tapes = headers_.data();
  store_.tapeCount = static_cast<Word>(count);
}

TapeStore TapeMemory::restart() {
  if (heap_.size() > 1) {
    heap_.erase(heap_.begin(), heap_.end() - 1);
    heapBytes_ = heap_[0].size();
  }
  gpu_.fill(headers_.data(), 0, headers_.size() / 4);
  gpu_.fill(table_.data(), 0, table_.size() / 4);
  store_.usedEntries = store_.usedBytes = 0;
  return store_;
}

uint64_t TapeMemory::roomFor(const TapeNeed& need) const {
  const uint64_t inTable = (store_.tableSize / 2 - store_.usedEntries) / need.entries;
  return need.bytes == 0 ? inTable
                         : std::min<uint64_t>(inTable, (store_.heapBytes - store_.usedBytes) / need.bytes);
}

int64_t TapeMemory::makeRoom(const TapeNeed& need, int64_t most) {
  if (need.entries == 0) return most;
  const uint64_t tripBytes = need.bytes + 2 * need.entries * sizeof(TapeEntry);
  const uint64_t headroom = std::clamp<uint64_t>(kHeadroomBytes / tripBytes, 1, kHeadroomTrips);
  if (roomFor(need) < std::min(headroom, static_cast<uint64_t>(most))) {
    store_ = status_.await().store;
    try {
      grow(need, headroom);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::memory) throw;
      failTapeGrowth(*need.work, static_cast<int64_t>(store_.usedEntries / need.entries), error);
    }
  }
  const uint64_t times = std::min(roomFor(need), static_cast<uint64_t>(most));
  store_.usedEntries += times * need.entries;
  store_.usedBytes += times * need.bytes;
  return static_cast<int64_t>(times);
}

void TapeMemory::publish() const {
  gpu_.upload(status_.data() + offsetof(Status, store), &store_, sizeof store_);
}

void TapeMemory::grow(const TapeNeed& need, uint64_t times) {
  if (store_.heapBytes - store_.usedBytes < times * need.bytes) {
    const DeviceBuffer& block =
        heap_.emplace_back(gpu_, std::max({times * need.bytes, heapBytes_ / 4, kSmallestBlock}));
    heapBytes_ += block.size();
    store_.heap = block.data();
    store_.heapBytes = block.size();
    store_.usedBytes = 0;
    publish();
  }
  const uint64_t size =
      std::max<uint64_t>(kSmallestTable, std::bit_ceil(2 * (store_.usedEntries + times * need.entries)));
  if (size <= store_.tableSize) return;
  const DeviceBuffer old = std::exchange(table_, DeviceBuffer(gpu_, size * sizeof(TapeEntry)));
  const auto oldSize = static_cast<Long>(std::exchange(store_.tableSize, size));
  store_.table = table_.data();
  gpu_.fill(table_.data(), 0, table_.size() / 4);
  publish();
  const TapeArguments arguments{
      .extent = {nullptr, 1, oldSize}, .reporter = {status_.data(), 0}, .places = old.data()};
  gpu_.launch(module_[kernels_.rehash], Call::blocksFor(oldSize), &arguments);
}

void TapeMemory::collect(const Plan& plan, size_t output, Pointer handles, HostOutputs& outputs) {
  const Port& port = plan.outputs[output];
  const int64_t count = port.tapes->elements().value();
  const auto fetch = [&](KernelId kernel, int64_t length, int64_t rowUnits, void* target, uint64_t bytes) {
    const DeviceBuffer rows(gpu_, bytes);
    const TapeArguments arguments{.extent = {nullptr, count, length * rowUnits},
                                  .reporter = status_.reporterFor(plan.steps.size()),
                                  .tapes = handles,
                                  .rows = rows.data(),
                                  .rowUnits = rowUnits,
                                  .length = length};
    gpu_.launch(module_[kernel], Call::blocksFor(count * length * rowUnits), &arguments);
    gpu_.download(target, rows.data(), bytes);
    status_.await();
  };
  std::vector<int32_t> lengths(static_cast<size_t>(count));
  fetch(kernels_.lengths, 1, 1, lengths.data(), 4 * lengths.size());
  const int64_t length = count == 0 ? 0 : lengths[0];
  for (const int32_t each : lengths) {
    if (each != length) failRaggedTapes(length, each);
  }
  std::byte* target = outputs.reserveRows(output, length);
  fetch(kernels_.readers[output], length, port.type.elements() * partsOf(port.type.dtype), target,
        outputs[output].type.bytes());
}

}  // namespace gyre::core::cuda
