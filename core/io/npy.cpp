#include "io/npy.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

#include "io/npy_header.hpp"

namespace gyre::core {
namespace {

/// One real number of the file, little-endian and padded with zeros.
struct Part {
  uint64_t low = 0, high = 0;
};

using Decoder = void (*)(const Part& part, std::byte* target);

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr int kLongBias = 16383;
constexpr int kLongExponentMask = 0x7FFF;

size_t partsPerItem(const NpyHeader& header) { return header.kind == 'c' ? 2 : 1; }
size_t partBytes(const NpyHeader& header) { return header.itemBytes / partsPerItem(header); }

Part partAt(const NpyHeader& header, size_t offset) {
  std::array<std::byte, sizeof(Part)> bytes{};
  const size_t size = partBytes(header);
  std::memcpy(bytes.data(), header.data.data() + offset, size);
  if (header.bigEndian) std::reverse(bytes.begin(), bytes.begin() + size);
  return std::bit_cast<Part>(bytes);
}

template <class To>
void store(To value, std::byte* target) {
  std::memcpy(target, &value, sizeof value);
}

template <class From, class To>
void decodeInteger(const Part& part, std::byte* target) {
  store(static_cast<To>(static_cast<From>(part.low)), target);
}

void decodeBool(const Part& part, std::byte* target) { store<uint8_t>(part.low != 0, target); }

void decodeHalf(const Part& part, std::byte* target) {
  const int exponent = static_cast<int>(part.low >> 10 & 0x1F);
  const int fraction = static_cast<int>(part.low & 0x3FF);
  double value = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0x1F) value = fraction == 0 ? kInfinity : kNaN;
  store(static_cast<float>(part.low >> 15 ? -value : value), target);
}

/// `significand` has its leading bit at the top.
void storeLongFloat(uint64_t signAndExponent, uint64_t significand, std::byte* target) {
  const int exponent = static_cast<int>(signAndExponent & kLongExponentMask);
  double value = std::ldexp(static_cast<double>(significand), exponent - kLongBias - 63);
  if (exponent == kLongExponentMask) value = significand << 1 == 0 ? kInfinity : kNaN;
  store(signAndExponent & 0x8000 ? -value : value, target);
}

void decodeX87(const Part& part, std::byte* target) { storeLongFloat(part.high & 0xFFFF, part.low, target); }

void decodeQuad(const Part& part, std::byte* target) {
  const uint64_t sticky = part.low << 15 != 0 ? 1 : 0;
  storeLongFloat(part.high >> 48, uint64_t{1} << 63 | part.high << 16 >> 1 | part.low >> 49 | sticky, target);
}

bool fitsDouble(uint64_t signAndExponent) {
  const int exponent = static_cast<int>(signAndExponent & kLongExponentMask);
  return (exponent >= kLongBias - 1074 && exponent <= kLongBias + 1023) || exponent == kLongExponentMask;
}

/// NumPy writes the machine's `long double` under one name: x86's 80 bits with padding, or IEEE's 128 bits.
/// Only the data can tell them apart.
Decoder longFloatDecoder(const NpyHeader& header) {
  bool mayBeX87 = true, mayBeQuad = partBytes(header) == 16, hasQuadExponent = false;
  for (size_t offset = 0; offset < header.data.size(); offset += partBytes(header)) {
    const Part part = partAt(header, offset);
    mayBeX87 &=
        (part.high & kLongExponentMask) == 0 ? part.low == 0 : part.low >> 63 == 1 && fitsDouble(part.high);
    mayBeQuad &= fitsDouble(part.high >> 48) || (part.low == 0 && part.high << 1 == 0);
    hasQuadExponent |= (part.high >> 48 & kLongExponentMask) != 0;
  }
  if (mayBeX87 == (mayBeQuad && hasQuadExponent)) {
    fail(ErrorCode::file,
         "the .npy file holds long doubles of unclear layout or extreme size; save it as float64");
  }
  return mayBeX87 ? decodeX87 : decodeQuad;
}

struct Conversion {
  DType dtype;
  Decoder decode;
};

Conversion conversionFor(const NpyHeader& header) {
  const size_t size = partBytes(header);
  if (header.kind == 'b') return {DType::boolean, decodeBool};
  if (header.kind == 'i') {
    if (size == 1) return {DType::int32, decodeInteger<int8_t, int32_t>};
    if (size == 2) return {DType::int32, decodeInteger<int16_t, int32_t>};
    if (size == 4) return {DType::int32, decodeInteger<int32_t, int32_t>};
    return {DType::float64, decodeInteger<int64_t, double>};
  }
  if (header.kind == 'u') {
    if (size == 8) return {DType::float64, decodeInteger<uint64_t, double>};
    return {size == 4 ? DType::uint32 : DType::int32, decodeInteger<uint32_t, uint32_t>};
  }
  const DType real = size <= 4 ? DType::float32 : DType::float64;
  const DType dtype = header.kind == 'c' ? complexOf(real) : real;
  if (size == 2) return {dtype, decodeHalf};
  if (size == 4) return {dtype, decodeInteger<uint32_t, uint32_t>};
  if (size == 8) return {dtype, decodeInteger<uint64_t, uint64_t>};
  return {dtype, longFloatDecoder(header)};
}

/// Visits the file's elements in their own order, and keeps the row-major index of each.
class FileOrderIndex {
 public:
  explicit FileOrderIndex(const NpyHeader& header) {
    const Shape shape = header.fortranOrder ? header.shape : Shape{header.shape.elements()};
    sizes_ = shape.sizes();
    strides_ = shape.strides();
  }

  size_t index() const { return static_cast<size_t>(index_); }

  void advance() {
    for (size_t axis = 0; axis < sizes_.size(); ++axis) {
      index_ += strides_[axis];
      if (++position_[axis] < sizes_[axis]) return;
      index_ -= strides_[axis] * sizes_[axis];
      position_[axis] = 0;
    }
  }

 private:
  std::vector<int64_t> sizes_, strides_;
  std::array<int64_t, kMaxRank> position_{};
  int64_t index_ = 0;
};

void decodeAll(const NpyHeader& header, Conversion conversion, std::byte* target) {
  const size_t targetItem = byteSize(conversion.dtype), targetPart = targetItem / partsPerItem(header);
  FileOrderIndex position(header);
  for (size_t offset = 0; offset < header.data.size(); offset += header.itemBytes, position.advance()) {
    for (size_t part = 0; part < partsPerItem(header); ++part) {
      conversion.decode(partAt(header, offset + part * partBytes(header)),
                        target + position.index() * targetItem + part * targetPart);
    }
  }
}

const char* descrOf(DType dtype) {
  constexpr std::array names{"|b1", "<i4", "<u4", "<f4", "<f8", "<c8", "<c16"};
  return names.at(static_cast<size_t>(dtype));
}

}  // namespace

bool isNpy(Bytes bytes) { return asText(bytes).starts_with(kNpyMagic); }

Tensor readNpy(Bytes bytes, WideIntegers wide) {
  const NpyHeader header = parseNpyHeader(bytes);
  const Conversion conversion = conversionFor(header);
  Tensor tensor(Type{conversion.dtype, header.shape});
  const bool wideIntegers = header.kind != 'f' && conversion.dtype == DType::float64;
  const bool sameBits = byteSize(conversion.dtype) == header.itemBytes && header.kind != 'b' && !wideIntegers;
  if (sameBits && !header.bigEndian && !header.fortranOrder) {
    std::memcpy(tensor.data(), header.data.data(), header.data.size());
  } else {
    decodeAll(header, conversion, tensor.data());
  }
  if (!wideIntegers || wide == WideIntegers::asDouble) return tensor;

  Tensor narrow(Type{header.kind == 'i' ? DType::int32 : DType::uint32, header.shape});
  convertExactly("the .npy file of 64-bit integers", tensor.view(), narrow.type().dtype, narrow.data());
  return narrow;
}

Buffer writeNpy(const TensorView& tensor) {
  constexpr size_t kPrefixBytes = kNpyMagic.size() + 4, kAlignment = 64;
  std::string sizes;
  for (const Size size : tensor.type.shape) sizes += text(sizes.empty() ? "" : ", ", size);
  std::string header =
      text("{'descr': '", descrOf(tensor.type.dtype), "', 'fortran_order': False, 'shape': (", sizes,
           tensor.type.rank() == 1 ? ",), }" : "), }");
  header.append(kAlignment - 1 - (kPrefixBytes + header.size()) % kAlignment, ' ');
  header += '\n';
  const std::array<char, 4> versionAndLength{1, 0, static_cast<char>(header.size() & 0xFF),
                                             static_cast<char>(header.size() >> 8)};
  header.insert(0, versionAndLength.data(), versionAndLength.size());
  header.insert(0, kNpyMagic);

  checkFileSize("the .npy file", header.size() + tensor.type.bytes());
  Buffer file(header.size() + tensor.type.bytes());
  std::memcpy(file.data(), header.data(), header.size());
  std::copy_n(tensor.data, tensor.type.bytes(), file.data() + header.size());
  return file;
}

}  // namespace gyre::core
