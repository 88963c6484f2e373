#include "jit/assembler.hpp"

#include <string_view>

#include "base/error.hpp"

namespace gyre::core::jit {
namespace {

using namespace std::string_view_literals;

constexpr char kIntegerType = 0x7f, kVectorType = 0x7b, kNoResult = 0x40, kSaturatingPrefix = '\xfc',
               kSimdPrefix = '\xfd';
constexpr char kFunctionSection = 3, kExportSection = 7, kCodeSection = 10;

/// The magic number and version, then each section's number, size and entries.
constexpr std::string_view kPreamble =
    "\0asm\1\0\0\0"
    "\1\21\2\x60\5\x7f\x7f\x7f\x7f\x7f\1\x7f\x60\3\x7f\x7f\x7f\1\x7f"  // the types of `serve` and of a
                                                                       // routine
    "\2\35\2\4gyre\6memory\2\0\0\4gyre\5serve\0\0"sv;                  // a memory of any size, and function 0

/// LEB128.
std::string numberOf(size_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string withSize(const std::string& content) { return numberOf(content.size()) + content; }

}  // namespace

Local Assembler::newLocal(bool isVector) {
  isVector_.push_back(isVector);
  return static_cast<Local>(isVector_.size() - 1);
}

Assembler& Assembler::number(uint32_t value) {
  for (; value >= 0x80; value >>= 7) code_ += static_cast<char>(value | 0x80);
  code_ += static_cast<char>(value);
  return *this;
}

Assembler& Assembler::op(Plain plain) {
  code_ += static_cast<char>(plain);
  return *this;
}

Assembler& Assembler::op(Simd simd) {
  code_ += kSimdPrefix;
  return number(static_cast<uint32_t>(simd));
}

Assembler& Assembler::integer(int32_t value) {
  op(Plain::constant);
  for (; value < -0x40 || value >= 0x40; value >>= 7) code_ += static_cast<char>(value | 0x80);
  code_ += static_cast<char>(value & 0x7f);
  return *this;
}

Assembler& Assembler::vector(const Words& words) {
  op(Simd::constant).code_.append(reinterpret_cast<const char*>(words.data()), sizeof words);
  return *this;
}

Assembler& Assembler::shuffle(const Words& words) {
  op(Simd::shuffle);
  for (size_t byte = 0; byte < 16; ++byte) code_ += static_cast<char>(words[byte / 4] * 4 + byte % 4);
  return *this;
}

Assembler& Assembler::open(Plain plain) {
  op(plain).code_ += kNoResult;
  return *this;
}

Assembler& Assembler::truncate(bool fromDouble, bool toUnsigned) {
  code_ += kSaturatingPrefix;
  return number(2 * fromDouble + toUnsigned);
}

std::string Assembler::finish() const {
  constexpr size_t kParameters = 3;
  std::string locals = numberOf(isVector_.size() - kParameters);
  for (size_t local = kParameters; local < isVector_.size(); ++local)
    locals += {1, isVector_[local] ? kVectorType : kIntegerType};
  return locals + code_ + static_cast<char>(Plain::end);
}

std::string moduleOf(const std::vector<std::string>& functions) {
  const std::string count = numberOf(functions.size());
  std::string exports = count, bodies = count;
  for (size_t index = 0; index < functions.size(); ++index) {
    exports += withSize(text(index)) + '\0' + numberOf(index + 1);
    bodies += withSize(functions[index]);
  }
  return std::string(kPreamble) + kFunctionSection + withSize(count + std::string(functions.size(), 1)) +
         kExportSection + withSize(exports) + kCodeSection + withSize(bodies);
}

}  // namespace gyre::core::jit
