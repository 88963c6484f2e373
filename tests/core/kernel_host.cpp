// The kernel language as a plain loop over doubles. It shares no code with the back ends.
#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <map>

#include "kernel_support.hpp"

namespace gyre::core::testing {
namespace {

double wrap(uint64_t bits, DType type) {
  if (type == DType::boolean) return static_cast<double>(bits & 1);
  if (type == DType::int32) return static_cast<int32_t>(bits);
  return static_cast<uint32_t>(bits);
}

uint64_t bitsOf(double whole) { return static_cast<uint64_t>(static_cast<int64_t>(whole)); }

double castTo(DType to, DType from, double x) {
  if (to == DType::boolean) return x != 0 ? 1 : 0;
  if (isFloat(to)) return to == DType::float32 ? static_cast<float>(x) : x;
  if (!isFloat(from)) return wrap(bitsOf(x), to);
  if (std::isnan(x)) return 0;
  return wrap(
      bitsOf(to == DType::int32 ? std::clamp(x, -0x1p31, 0x1p31 - 1) : std::clamp(x, 0.0, 0x1p32 - 1)), to);
}

double bitcastTo(DType to, DType from, double x) {
  const auto bits = from == DType::float32 ? std::bit_cast<uint32_t>(static_cast<float>(x))
                                           : static_cast<uint32_t>(bitsOf(x));
  return to == DType::float32 ? std::bit_cast<float>(bits) : wrap(bits, to);
}

uint64_t integerPower(uint64_t base, uint64_t exponent) {
  if (exponent == 0) return 1;
  return integerPower(base * base, exponent / 2) * (exponent % 2 == 1 ? base : 1);
}

uint64_t integerResult(Opcode opcode, double a, double b) {
  const uint64_t x = bitsOf(a), y = bitsOf(b);
  // clang-format off
  switch (opcode) {
    case Opcode::add: return x + y;
    case Opcode::sub: return x - y;
    case Opcode::mul: return x * y;
    case Opcode::neg: return -x;
    case Opcode::abs: return bitsOf(std::fabs(a));
    case Opcode::minimum: return a < b ? x : y;
    case Opcode::maximum: return a > b ? x : y;
    case Opcode::floorDiv: return b == 0 ? 0 : bitsOf(std::floor(a / b));
    case Opcode::mod: return b == 0 ? 0 : x - y * bitsOf(std::floor(a / b));
    case Opcode::pow: return b >= 0 ? integerPower(x, y) : (a == 0 ? 0 : bitsOf(std::pow(a, b)));
    case Opcode::bitAnd: return x & y;
    case Opcode::bitOr: return x | y;
    case Opcode::bitXor: return x ^ y;
    case Opcode::bitNot: return ~x;
    case Opcode::shiftLeft: return x << y;
    default: return x >> y;
  }
  // clang-format on
}

/// The quotient and remainder of NumPy's divmod.
template <class T>
std::pair<T, T> divideFloats(T a, T b) {
  T rest = std::fmod(a, b);
  if (b == 0) return {a / b, rest};
  T quotient = (a - rest) / b;
  if (rest == 0) {
    rest = std::copysign(T{0}, b);
  } else if ((b < 0) != (rest < 0)) {
    rest += b;
    quotient -= 1;
  }
  if (quotient == 0) return {std::copysign(T{0}, a / b), rest};
  return {std::floor(quotient) + (quotient - std::floor(quotient) > T{0.5} ? 1 : 0), rest};
}

template <class T>
T floatResult(Opcode opcode, T a, T b) {
  // clang-format off
  switch (opcode) {
    case Opcode::add: return a + b;
    case Opcode::sub: return a - b;
    case Opcode::mul: return a * b;
    case Opcode::div: return a / b;
    case Opcode::neg: return -a;
    case Opcode::abs: return std::fabs(a);
    case Opcode::minimum: return a < b || std::isnan(a) ? a : b;
    case Opcode::maximum: return a > b || std::isnan(a) ? a : b;
    case Opcode::floorDiv: return divideFloats(a, b).first;
    case Opcode::mod: return divideFloats(a, b).second;
    case Opcode::sqrt: return std::sqrt(a);
    case Opcode::floor: return std::floor(a);
    case Opcode::ceil: return std::ceil(a);
    case Opcode::round: return std::nearbyint(a);
    default: return std::copysign(a, b);
  }
  // clang-format on
}

double resultOf(const Instruction& instruction, DType from, double a, double b, double c) {
  const Opcode opcode = instruction.opcode;
  const DType type = instruction.type;
  // clang-format off
  switch (opcode) {
    case Opcode::constant: return instruction.constant;
    case Opcode::cast: return castTo(type, from, a);
    case Opcode::bitcast: return bitcastTo(type, from, a);
    case Opcode::select: return a != 0 ? b : c;
    case Opcode::equal: return a == b;
    case Opcode::notEqual: return a != b;
    case Opcode::less: return a < b;
    case Opcode::lessEqual: return a <= b;
    default: break;
  }
  // clang-format on
  if (type == DType::float32) return floatResult(opcode, static_cast<float>(a), static_cast<float>(b));
  return type == DType::float64 ? floatResult(opcode, a, b) : wrap(integerResult(opcode, a, b), type);
}

struct Total {
  std::complex<double> value;
  /// What rounding errors are measured against.
  double scale = 0;
};

class Host {
 public:
  explicit Host(KernelCase subject)
      : subject_(std::move(subject)),
        kernel_(subject_.kernel),
        index_(kernel_.shape.size()),
        values_(kernel_.code.size()),
        totals_(kernel_.outputs.size()) {
    visit(0);
  }

  /// A total that is within rounding of the one in `after` is taken from there.
  const KernelCase& finish(KernelCase after) {
    for (size_t index = 0; index < totals_.size(); ++index) {
      Array& array = subject_.output(index);
      const double tolerance = isInexact(array.dtype) ? (isDouble(array.dtype) ? 1e-13 : 1e-6) : 0;
      for (const auto& [place, total] : totals_[index]) {
        for (int part = 0; part < (isComplex(array.dtype) ? 2 : 1); ++part) {
          const double wanted = part == 0 ? total.value.real() : total.value.imag();
          const double found = after.output(index).get(place, part);
          array.set(place, part, std::fabs(found - wanted) <= tolerance * total.scale ? found : wanted);
        }
      }
    }
    return subject_;
  }

 private:
  int64_t placeIn(const std::vector<int64_t>& strides) const {
    int64_t place = 0;
    for (size_t axis = 0; axis < index_.size(); ++axis) place += index_[axis] * strides[axis];
    return place;
  }

  double value(Register index) const { return index < 0 ? 0 : values_[static_cast<size_t>(index)]; }

  void visit(size_t axis) {
    if (axis < index_.size()) {
      const int64_t size = axis == 0 ? subject_.leading : kernel_.shape[axis];
      for (index_[axis] = 0; index_[axis] < size; ++index_[axis]) visit(axis + 1);
    } else if (kernel_.isLoop) {
      while (subject_.output(0).get(placeIn(kernel_.outputs[0].strides)) != 0) computeElement();
    } else {
      computeElement();
    }
  }

  void computeElement() {
    for (size_t index = 0; index < values_.size(); ++index) {
      const Instruction& instruction = kernel_.code[index];
      const auto [a, b, c] = instruction.args;
      const auto first = static_cast<size_t>(std::max(a, 0));
      values_[index] = instruction.opcode == Opcode::load
                           ? subject_.arrays[first].get(placeIn(kernel_.inputs[first].strides), b)
                           : resultOf(instruction, kernel_.code[first].type, value(a), value(b), value(c));
    }
    for (size_t index = 0; index < kernel_.outputs.size(); ++index) {
      const KernelOutput& output = kernel_.outputs[index];
      const int64_t place = placeIn(output.strides);
      const std::complex<double> term(value(output.value.re), value(output.value.im));
      if (output.reduction == Reduction::none) {
        subject_.output(index).set(place, 0, term.real());
        if (output.value.isComplex()) subject_.output(index).set(place, 1, term.imag());
      } else if (const auto [total, isNew] = totals_[index].try_emplace(place, Total{term}); !isNew) {
        reduce(output, total->second, term);
      }
    }
  }

  static void reduce(const KernelOutput& output, Total& total, std::complex<double> term) {
    constexpr Opcode kOpcodes[] = {Opcode::add, Opcode::mul, Opcode::minimum, Opcode::maximum};
    const Opcode opcode = kOpcodes[static_cast<int>(output.reduction) - 1];
    if (!isInexact(output.dtype) || opcode == Opcode::minimum || opcode == Opcode::maximum) {
      total.value = resultOf({opcode, output.dtype}, output.dtype, total.value.real(), term.real(), 0);
    } else if (opcode == Opcode::add) {
      total.scale = std::max(total.scale, std::abs(total.value)) + std::abs(term);
      total.value += term;
    } else {
      total.value *= term;
      total.scale = (total.scale + std::abs(total.value) / std::abs(term) / 4) * std::abs(term);
    }
  }

  KernelCase subject_;
  const Kernel& kernel_;
  std::vector<int64_t> index_;
  std::vector<double> values_;
  std::vector<std::map<int64_t, Total>> totals_;
};

}  // namespace

std::string differenceFromHost(const KernelCase& before, const KernelCase& after) {
  return difference(Host(before).finish(after), after);
}

}  // namespace gyre::core::testing
