#include "jit/assembler.hpp"

#include <string_view>

namespace gyre::core::jit {
namespace {

using namespace std::string_view_literals;

constexpr char kIntegerType = 0x7f, kVectorType = 0x7b, kNoResult = 0x40, kSimdPrefix = '\xfd';

/// Everything before the code: the magic number and version, then each section's number, size and entries.
constexpr std::string_view kPreamble =
    "\0asm\1\0\0\0"
    "\1\11\1\x60\4\x7f\x7f\x7f\x7f\1\x7f"               // type 0
    "\2\40\2\4gyre\6memory\2\0\0\4gyre\10slowPath\0\0"  // a memory of any size, and function 0
    "\3\2\1\0"                                          // function 1
    "\7\7\1\3run\0\1"sv;                                // its export
constexpr char kCodeSection = 10;

/// LEB128.
void appendNumber(std::string& bytes, size_t value) {
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  bytes += static_cast<char>(value);
}

std::string withSize(const std::string& content) {
  std::string bytes;
  appendNumber(bytes, content.size());
  return bytes + content;
}

}  // namespace

Assembler& Assembler::number(uint32_t value) {
  appendNumber(code_, value);
  return *this;
}

Assembler& Assembler::op(Control control) {
  code_ += static_cast<char>(control);
  return *this;
}

Assembler& Assembler::op(Simd simd) {
  code_ += kSimdPrefix;
  return number(static_cast<uint32_t>(simd));
}

Local Assembler::keep() {
  const Local local = newVector();
  set(local);
  return local;
}

Assembler& Assembler::integer(int32_t value) {
  op(Control::constant);
  for (; value < -0x40 || value >= 0x40; value >>= 7) code_ += static_cast<char>(value | 0x80);
  code_ += static_cast<char>(value & 0x7f);
  return *this;
}

Assembler& Assembler::vector(uint64_t bits) {
  op(Simd::constant);
  for (int byte = 0; byte < 16; ++byte) code_ += static_cast<char>(bits >> (byte % 8 * 8));
  return *this;
}

Assembler& Assembler::shuffle(std::array<uint8_t, 4> elements) {
  op(Simd::shuffle);
  for (size_t byte = 0; byte < 16; ++byte)
    code_ += static_cast<char>(elements[byte / 4] * size_t{4} + byte % 4);
  return *this;
}

Assembler& Assembler::access(Simd simd, uint32_t offset) {
  op(simd).number(0).number(offset);
  return simd >= Simd::store8Lane && simd <= Simd::store64Lane ? number(0) : *this;
}

Assembler& Assembler::open(Control control) {
  op(control).code_ += kNoResult;
  return *this;
}

std::string Assembler::finish() const {
  std::string function = "\2";
  appendNumber(function, integers_);
  function += kIntegerType;
  appendNumber(function, vectors_);
  function += kVectorType + code_ + static_cast<char>(Control::end);
  return std::string(kPreamble) + kCodeSection + withSize('\1' + withSize(function));
}

}  // namespace gyre::core::jit
