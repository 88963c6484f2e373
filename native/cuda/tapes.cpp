#include "cuda/tapes.hpp"

#include <bit>
#include <cstddef>

#include "runtime/failures.hpp"

namespace gyre::core::cuda {
namespace {

constexpr uint64_t kSmallestTable = 1024;
constexpr uint64_t kSmallestBlock = 64 << 10;
/// Growing for a step makes room for this many more trips. No headroom is larger than kHeadroomBytes.
constexpr int64_t kHeadroomTrips = 64;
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
    // One block of their whole size is made when room is next needed, so that a rerun need not pause.
    heap_.clear();
    lastRunsBytes_ = std::exchange(heapBytes_, 0);
    store_.heapBytes = 0;
  }
  gpu_.fill(headers_.data(), 0, headers_.size() / 4);
  gpu_.fill(table_.data(), 0, table_.size() / 4);
  store_.usedEntries = store_.usedBytes = 0;
  isExact_ = true;
  return store_;
}

uint64_t TapeMemory::roomFor(const TapeNeed& need) const {
  const uint64_t inTable = (store_.tableSize / 2 - store_.usedEntries) / need.entries;
  return need.bytes == 0 ? inTable
                         : std::min<uint64_t>(inTable, (store_.heapBytes - store_.usedBytes) / need.bytes);
}

void TapeMemory::makeRoom(const TapeNeed& need) {
  if (need.entries == 0) return;
  if (roomFor(need) == 0) makeRoomForLoop(need, kHeadroomTrips);
  store_.usedEntries += need.entries;
  store_.usedBytes += need.bytes;
  isExact_ = false;
}

void TapeMemory::makeRoomForLoop(const TapeNeed& need, int64_t times) {
  if (need.entries == 0) return;
  const uint64_t tripBytes = need.bytes + 2 * need.entries * sizeof(TapeEntry);
  const uint64_t wanted = std::clamp<uint64_t>(kHeadroomBytes / tripBytes, 1, static_cast<uint64_t>(times));
  if (roomFor(need) >= wanted) return;
  if (!isExact_) note(status_.await().store);
  // Headroom only saves time, so a lack of it is no error.
  for (uint64_t asked = wanted;; asked = (asked + 7) / 8) {
    try {
      return grow(need, asked);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::memory) throw;
      if (asked == 1)
        failTapeGrowth(*need.work, static_cast<int64_t>(store_.usedEntries / need.entries), error);
    }
  }
}

void TapeMemory::note(const TapeStore& store) {
  store_ = store;
  isExact_ = true;
}

void TapeMemory::publish() const {
  gpu_.upload(status_.data() + offsetof(Status, store), &store_, sizeof store_);
}

void TapeMemory::grow(const TapeNeed& need, uint64_t times) {
  if (store_.heapBytes - store_.usedBytes < times * need.bytes) {
    const uint64_t bytes =
        std::max({times * need.bytes, heapBytes_ / 4, std::exchange(lastRunsBytes_, 0), kSmallestBlock});
    const DeviceBuffer& block = heap_.emplace_back(gpu_, bytes);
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

void TapeMemory::launchReader(KernelId kernel, const Plan& plan, size_t output, TapeArguments arguments) {
  arguments.extent = {nullptr, plan.outputs[output].tapes->elements().value(),
                      arguments.length * arguments.rowUnits};
  arguments.reporter = {status_.data(), status_.numberLaunch(plan.steps.size())};
  gpu_.launch(module_[kernel], Call::blocksFor(arguments.extent.leading * arguments.extent.perLane),
              &arguments);
}

int64_t TapeMemory::lengthOf(const Plan& plan, size_t output, Pointer handles, BufferPool& buffers) {
  std::vector<int32_t> lengths(static_cast<size_t>(plan.outputs[output].tapes->elements().value()));
  DeviceBuffer found = buffers.take(4 * lengths.size());
  launchReader(kernels_.lengths, plan, output,
               {.tapes = handles, .rows = found.data(), .rowUnits = 1, .length = 1});
  gpu_.download(lengths.data(), found.data(), found.size());
  buffers.put(std::move(found));
  status_.await();
  for (const int32_t each : lengths) {
    if (each != lengths[0]) failRaggedTapes(lengths[0], each);
  }
  return lengths.empty() ? 0 : lengths[0];
}

void TapeMemory::readRows(const Plan& plan, size_t output, Pointer handles, int64_t length, Pointer target) {
  const Type& row = plan.outputs[output].type;
  launchReader(
      kernels_.readers[output], plan, output,
      {.tapes = handles, .rows = target, .rowUnits = row.elements() * partsOf(row.dtype), .length = length});
}

}  // namespace gyre::core::cuda
