// Every type is sorted as unsigned keys, by a stable sort that needs only the scratch area.
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/step.hpp"

namespace gyre::core::cpu {
namespace {

struct Entry {
  uint64_t key;
  uint32_t index;
};

constexpr size_t kMostInserted = 64;
constexpr int64_t kEntryCost = 16;

/// Keys order as their numbers do, with both zeros equal and NaN last.
template <class T>
uint64_t keyOf(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr Bits kSign = Bits{1} << (8 * sizeof(T) - 1);
    if (std::isnan(value)) return std::numeric_limits<Bits>::max();
    const auto bits = std::bit_cast<Bits>(value + T{0});
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else {
    return static_cast<uint64_t>(int64_t{value} - std::numeric_limits<T>::min());
  }
}

void insertionSort(Entry* entries, size_t count) {
  for (size_t next = 1; next < count; ++next) {
    const Entry entry = entries[next];
    size_t place = next;
    for (; place > 0 && entries[place - 1].key > entry.key; --place) entries[place] = entries[place - 1];
    entries[place] = entry;
  }
}

/// The order of one line, which each pass refines. The last pass is the most significant.
class Order {
 public:
  Order(std::byte* scratch, size_t count)
      : entries_(reinterpret_cast<Entry*>(scratch)), spare_(entries_ + count), count_(count) {
    for (size_t index = 0; index < count; ++index) entries_[index].index = static_cast<uint32_t>(index);
  }

  template <class Key>
  void sortBy(const Key& key) {
    for (size_t place = 0; place < count_; ++place) entries_[place].key = key(entries_[place].index);
    sort();
  }

  void write(int32_t* line, size_t stride) const {
    for (size_t place = 0; place < count_; ++place)
      line[place * stride] = static_cast<int32_t>(entries_[place].index);
  }

 private:
  [[gnu::noinline]] void sort() {
    if (count_ <= kMostInserted) return insertionSort(entries_, count_);
    uint64_t varying = 0;
    for (size_t place = 0; place < count_; ++place) varying |= entries_[place].key ^ entries_[0].key;
    for (int shift = 0; shift < 64; shift += 8) {
      if ((varying >> shift & 0xFF) != 0) sortByByte(shift);
    }
  }

  void sortByByte(int shift) {
    std::array<uint32_t, 256> starts{};
    const Entry* end = entries_ + count_;
    for (const Entry* entry = entries_; entry != end; ++entry) ++starts[entry->key >> shift & 0xFF];
    uint32_t total = 0;
    for (uint32_t& start : starts) total += std::exchange(start, total);
    for (const Entry* entry = entries_; entry != end; ++entry)
      spare_[starts[entry->key >> shift & 0xFF]++] = *entry;
    std::swap(entries_, spare_);
  }

  Entry* entries_;
  Entry* spare_;
  size_t count_;
};

using SortLine = void (*)(Order& order, const std::byte* line, size_t stride);

template <class T>
void sortReal(Order& order, const std::byte* line, size_t stride) {
  order.sortBy([&](size_t index) { return keyOf(reinterpret_cast<const T*>(line)[index * stride]); });
}

template <class T>
void sortComplex(Order& order, const std::byte* line, size_t stride) {
  sortReal<T>(order, line + sizeof(T), 2 * stride);
  sortReal<T>(order, line, 2 * stride);
  order.sortBy([&](size_t index) -> uint64_t {
    const T* parts = reinterpret_cast<const T*>(line) + 2 * index * stride;
    return std::isnan(parts[0]) || std::isnan(parts[1]);
  });
}

SortLine sorterFor(DType dtype) {
  constexpr std::array<SortLine, 7> kSorters{sortReal<uint8_t>,  sortReal<int32_t>, sortReal<uint32_t>,
                                             sortReal<float>,    sortReal<double>,  sortComplex<float>,
                                             sortComplex<double>};
  return kSorters[static_cast<size_t>(dtype)];
}

class ArgsortStep final : public CpuStep {
 public:
  explicit ArgsortStep(const ArgsortWork& work)
      : work_(work),
        sort_(sorterFor(work.dtype)),
        workerBytes_(scratchSize(2 * sizeof(Entry) * static_cast<uint64_t>(work.length))) {}

  size_t scratchBytes(size_t workers) const override {
    return workerBytes_ * workersFor(workers, work_.outer * work_.inner, work_.length * kEntryCost);
  }

  void run(const StepCall& call) const override {
    const auto length = static_cast<size_t>(work_.length);
    const auto inner = static_cast<size_t>(work_.inner);
    const int64_t lines = call.leading * perLane(work_.outer, work_.leading) * work_.inner;
    parallelFor(call.workers, lines, work_.length * kEntryCost,
                [&](int64_t begin, int64_t end, size_t worker) {
                  for (auto line = static_cast<size_t>(begin); line < static_cast<size_t>(end); ++line) {
                    const size_t start = line / inner * length * inner + line % inner;
                    Order order(call.scratch + worker * workerBytes_, length);
                    sort_(order, call.inputs[0] + start * byteSize(work_.dtype), inner);
                    order.write(call.output<int32_t>() + start, inner);
                  }
                });
  }

 private:
  Lines work_;
  SortLine sort_;
  size_t workerBytes_;
};

}  // namespace

StepPtr makeStep(const ArgsortWork& work) { return std::make_unique<ArgsortStep>(work); }

}  // namespace gyre::core::cpu
