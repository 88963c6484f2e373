#include "cuda/step.hpp"

#include <array>
#include <bit>

#include "work/batch_map.hpp"

namespace gyre::core::cuda {

void GpuStep::chooseBuckets(const Site& site, int64_t elements) {
  constexpr int64_t kLeastElements = 1 << 15;
  const int64_t leading = laneCapacityOf(site.task.work);
  buckets = {leading};
  while (site.task.lanes && buckets[0] > 1 && buckets.size() < ChoiceArguments::kMostCases) {
    const auto smaller = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(buckets[0] - 1)));
    if (elements / leading * smaller < kLeastElements) break;
    buckets.insert(buckets.begin(), smaller);
  }
}

KernelId Site::kernel(const char* parameterType, const char* function,
                      std::string_view templateArguments) const {
  if (templateArguments.empty()) return source.addCall(parameterType, function);
  return source.addCall(parameterType, text(function, "<", templateArguments, ">"));
}

int64_t Site::unitBytes(int64_t bytes, std::initializer_list<Address> operands) {
  // Slots are aligned to 16 bytes at least.
  auto bits = static_cast<uint64_t>(bytes) | 16;
  for (const Address& operand : operands) bits |= operand.offset;
  const auto lowest = static_cast<int64_t>(bits & (~bits + 1));
  return lowest == 2 ? 1 : lowest;
}

const char* typeName(DType dtype) {
  constexpr std::array kNames{
      "bool", "int", "unsigned", "float", "double", "Complex<float>", "Complex<double>", "int"};
  return kNames[static_cast<size_t>(dtype)];
}

const char* partName(DType dtype) {
  return dtype == DType::int32 || dtype == DType::tape ? "unsigned" : typeName(realOf(dtype));
}

const char* unitName(int64_t bytes) {
  if (bytes >= 8) return bytes == 8 ? "Word" : "Quad";
  return bytes == 4 ? "unsigned" : "char";
}

int64_t entriesOf(const Batch& batch) { return BatchMap(batch).size(); }

Broadcast broadcastOf(const Batch& batch, size_t operand) {
  const BatchMap map(batch);
  if (map.spans(operand).size() > Broadcast::kMostSpans)
    fail(ErrorCode::limit, "the batch has too many axes");
  Broadcast broadcast{};
  for (const auto& [divisor, size, stride] : map.spans(operand))
    broadcast.spans[broadcast.count++] = {divisor, size, stride};
  return broadcast;
}

TransposeArguments transposition(Pointer from, Pointer to, int64_t batch, int64_t rows, int64_t columns,
                                 const Broadcast& source) {
  constexpr Long kRows = TransposeArguments::kTileRows;
  constexpr Long kColumns = TransposeArguments::kTileColumns;
  const Long tileRows = divideUp(rows, kRows);
  const Long tileColumns = divideUp(columns, kColumns);
  return {{nullptr, batch, tileRows * kRows * tileColumns * kColumns},
          from,
          to,
          source,
          rows,
          columns,
          tileRows,
          tileColumns};
}

}  // namespace gyre::core::cuda
