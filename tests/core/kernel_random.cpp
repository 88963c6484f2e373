// Seeded random kernels: every type, opcode, layout and way of sharing memory that the language allows.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

#include "kernel_support.hpp"
#include "kernels/opcodes.hpp"

namespace gyre::core::testing {
namespace {

using enum Opcode;

class Generator {
 public:
  Generator(uint32_t seed, KernelKind kind, bool approximate)
      : random_(seed), kind_(kind), approximate_(approximate) {}

  KernelCase make() {
    chooseShape();
    kernel_.isLoop = kind_ == KernelKind::loop;
    const size_t states = kernel_.isLoop ? 1 + below(4) : 0;
    Register tripsLeft = kNoRegister;
    if (kernel_.isLoop) {
      addInput(DType::boolean, packedStrides(kernel_.shape));
      tripsLeft = addInput(DType::int32, packedStrides(kernel_.shape)).re;
    }
    for (size_t index = 0; index < states; ++index) addInput(anyType(7), packedStrides(kernel_.shape));
    for (size_t count = 1 + below(4); count > 0; --count)
      addInput(anyType(7), anyStrides(kernel_.shape, true));
    for (size_t count = below(4) == 0 ? 0 : below(40); count > 0; --count) addInstruction();

    if (kernel_.isLoop) {
      const Register left = builder_.op(sub, tripsLeft, builder_.constant(DType::int32, 1));
      addOutputLike(0, {builder_.op(less, builder_.constant(DType::int32, 0), left)});
      addOutputLike(1, {left});
      for (size_t state = 2; state < states + 2; ++state)
        addOutputLike(state, anyElement(kernel_.inputs[state].dtype));
    } else if (kind_ == KernelKind::map && below(4) == 0) {
      addOnlyProduct();
    } else {
      if (kind_ == KernelKind::reduction) addReduction();
      for (size_t count = below(3) + (kind_ == KernelKind::map ? 1 : 0); count > 0; --count) addOutput();
    }
    builder_.finish();
    return withOperands();
  }

 private:
  size_t below(size_t limit) { return random_() % limit; }
  template <class T>
  T oneOf(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  DType anyType(size_t count) { return static_cast<DType>(below(count)); }

  void chooseShape() {
    const int64_t most = kind_ == KernelKind::loop ? 700 : oneOf({40, 1200, 1200, 12000});
    int64_t elements = 1;
    for (size_t rank = below(5); rank > 0; --rank) {
      const int64_t size = oneOf({1, 2, 3, 5, 8, 16, 19, 33, 64, 100, 300, 513, 1024, 5000});
      kernel_.shape.push_back(elements * size <= most ? size : oneOf({1, 2}));
      elements *= kernel_.shape.back();
    }
    if (kind_ != KernelKind::reduction || kernel_.shape.empty()) return;
    const size_t begin = below(kernel_.shape.size());
    kernel_.reducedBegin = static_cast<int>(begin);
    kernel_.reducedEnd = static_cast<int>(begin + 1 + below(kernel_.shape.size() - begin));
  }

  std::vector<int64_t> anyStrides(const std::vector<int64_t>& shape, bool broadcasts) {
    if (below(2) == 0) return packedStrides(shape);
    std::vector<int64_t> strides(shape.size());
    if (broadcasts && below(4) == 0) return strides;
    std::vector<size_t> order(shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (!order.empty()) std::swap(order[0], order[below(order.size())]);
    int64_t step = 1;
    for (const size_t axis : order) {
      if (broadcasts && below(4) == 0) continue;
      step += oneOf<int64_t>({0, 0, 0, 1});
      strides[axis] = step * oneOf({1, 1, 1, -1});
      step *= shape[axis];
    }
    return strides;
  }

  double anyNumber(DType type) {
    if (type == DType::boolean) return below(4) != 0 ? 1 : 0;
    if (isInteger(type)) {
      const auto bits = static_cast<uint32_t>(below(3) == 0 ? random_() : below(9) - 3);
      const uint32_t chosen = below(12) == 0 ? oneOf({0x80000000U, 0x7fffffffU}) : bits;
      return type == DType::int32 ? static_cast<int32_t>(chosen) : static_cast<double>(chosen);
    }
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    if (below(10) == 0)
      return oneOf({0.0, 0.5, 2.5, 0x1p31, 0x1p32, 1e-41, 3e38, kInfinity, std::nan("")}) * oneOf({1, -1});
    const double unit = static_cast<double>(random_()) / 0x1p31 - 1;
    return below(4) == 0 ? std::round(unit * 5) : unit * oneOf({1.0, 10.0, 1e5, 6e9});
  }

  Register remember(Register value) {
    known_[static_cast<size_t>(builder_.typeOf(value))].push_back(value);
    return value;
  }

  Element addInput(DType dtype, std::vector<int64_t> strides) {
    const Element element = builder_.input(dtype, std::move(strides));
    remember(element.re);
    if (element.isComplex()) remember(element.im);
    return element;
  }

  Register anyValue(DType type) {
    const std::vector<Register>& known = known_[static_cast<size_t>(type)];
    if (below(8) == 0) return builder_.constant(type, anyNumber(type));
    if (known.empty()) return remember(builder_.cast(anyValue(anyType(kRegisterTypeCount)), type));
    return known[known.size() - 1 - below(std::min<size_t>(known.size(), oneOf({2, 100})))];
  }

  /// By a real or a complex factor, often of inputs as they are.
  Element anyProduct(DType dtype) {
    const auto anyFactor = [&]() -> Element {
      if (below(2) == 0 && !kernel_.isLoop) return addInput(dtype, anyStrides(kernel_.shape, true));
      return {anyValue(realOf(dtype)), anyValue(realOf(dtype))};
    };
    const auto times = [&](Register x, Register y) { return builder_.op(mul, x, y); };
    const Element a = anyFactor(), b = below(6) == 0 ? a : anyFactor();
    const Register parts[] = {times(a.re, b.re), times(a.im, b.im), times(a.re, b.im), times(a.im, b.re)};
    if (below(3) == 0) return {parts[0], parts[3]};
    return {builder_.op(sub, parts[0], parts[1]), builder_.op(add, parts[2], parts[3])};
  }

  Element anyElement(DType dtype) {
    if (isComplex(dtype) && below(2) == 0) return anyProduct(dtype);
    return {anyValue(realOf(dtype)), isComplex(dtype) ? anyValue(realOf(dtype)) : kNoRegister};
  }

  /// The bits of a NaN are not fixed, so they are kept from showing.
  Register withoutNaN(Register value) {
    return builder_.op(select, builder_.op(equal, value, value), value,
                       builder_.constant(builder_.typeOf(value), 0));
  }

  Register anyOperation(DType type, Register a, Register b) {
    if (type == DType::boolean) {
      return below(4) == 0 ? builder_.op(bitNot, a)
                           : builder_.op(oneOf({bitAnd, bitOr, bitXor, minimum, maximum}), a, b);
    }
    if (below(6) == 0) return builder_.op(oneOf({neg, abs}), a);
    if (below(2) == 0) return builder_.op(oneOf({add, sub, mul, minimum, maximum, floorDiv, mod}), a, b);
    if (type == DType::uint32 && below(2) == 0) {
      return builder_.op(oneOf({shiftLeft, shiftRight}), a,
                         builder_.op(bitAnd, b, builder_.constant(type, 31)));
    }
    if (isInteger(type))
      return below(5) == 0 ? builder_.op(bitNot, a) : builder_.op(oneOf({bitAnd, bitOr, bitXor, pow}), a, b);
    if (approximate_ && below(2) == 0) {
      const FunctionRow& row = functionRows()[below(functionRows().size())];
      if (row.opcode == sin) remember(builder_.op(cos, a));
      return builder_.op(row.opcode, a, row.arguments == 2 ? b : kNoRegister);
    }
    if (below(3) == 0) return builder_.op(oneOf({sqrt, floor, ceil, round}), a);
    if (below(3) == 0) return builder_.op(oneOf({div, copySign}), a, withoutNaN(b));
    const Register other = below(2) == 0 ? b : builder_.op(mul, b, anyValue(type));
    return builder_.op(oneOf({add, sub}), other, builder_.op(mul, a, anyValue(type)));
  }

  void addInstruction() {
    const DType type = below(2) == 0 ? oneOf({DType::float32, DType::float64}) : anyType(kRegisterTypeCount);
    const Register a = anyValue(type), b = anyValue(type);
    const size_t choice = below(12);
    if (choice == 0) {
      remember(builder_.op(oneOf({equal, notEqual, less, lessEqual}), a, b));
    } else if (choice == 1) {
      remember(builder_.op(select, anyValue(DType::boolean), a, b));
    } else if (choice == 2) {
      remember(builder_.cast(a, anyType(kRegisterTypeCount)));
    } else if (choice == 3 && byteSize(type) == 4) {
      remember(builder_.bitcast(withoutNaN(a), oneOf({DType::int32, DType::uint32, DType::float32})));
    } else {
      remember(anyOperation(type, a, b));
    }
  }

  void addOutputLike(size_t input, Element value) {
    kernel_.outputs.push_back({kernel_.inputs[input].dtype, kernel_.inputs[input].strides, value});
  }

  void addOnlyProduct() {
    const DType dtype = oneOf({DType::complex64, DType::complex128});
    const Element product = anyProduct(dtype);
    const KernelInput last = kernel_.inputs.back();
    if (last.dtype != dtype || last.strides != packedStrides(kernel_.shape)) {
      return kernel_.outputs.push_back({dtype, anyStrides(kernel_.shape, false), product});
    }
    inPlace_.emplace_back(0, kernel_.inputs.size() - 1);
    addOutputLike(kernel_.inputs.size() - 1, product);
  }

  void addOutput() {
    if (kind_ == KernelKind::reduction && below(2) == 0) return addReduction();
    const size_t input = below(kernel_.inputs.size());
    const KernelInput like = kernel_.inputs[input];
    const bool isFree =
        std::none_of(inPlace_.begin(), inPlace_.end(), [&](auto pair) { return pair.second == input; });
    if (below(2) == 0 && isFree && std::count(like.strides.begin(), like.strides.end(), 0) == 0) {
      inPlace_.emplace_back(kernel_.outputs.size(), input);
      return addOutputLike(input, anyElement(like.dtype));
    }
    const DType dtype = below(2) == 0 ? like.dtype : anyType(7);
    kernel_.outputs.push_back({dtype, anyStrides(kernel_.shape, false), anyElement(dtype)});
  }

  /// Within `radius` of `centre`, so that a total's rounding error has a bound.
  Register tamed(Register value, double centre, double radius) {
    const DType type = builder_.typeOf(value);
    const Register rest = withoutNaN(builder_.op(mod, value, builder_.constant(type, radius)));
    return builder_.op(add, rest, builder_.constant(type, centre));
  }

  void addReduction() {
    const DType dtype = anyType(7);
    const bool orders = dtype == DType::boolean || (!isComplex(dtype) && below(2) == 0);
    const Reduction reduction = orders ? oneOf({Reduction::minimum, Reduction::maximum})
                                       : oneOf({Reduction::sum, Reduction::product});
    Element value = anyElement(dtype);
    if (isInexact(dtype) && !orders) {
      const double radius = reduction == Reduction::sum ? 3.3 : 1e-3;
      value = {tamed(value.re, 0.9995, radius), value.isComplex() ? tamed(value.im, 0, radius) : kNoRegister};
    }
    std::vector<int64_t> kept = kernel_.shape;
    std::fill(kept.begin() + kernel_.reducedBegin, kept.begin() + kernel_.reducedEnd, 1);
    std::vector<int64_t> strides = anyStrides(kept, false);
    std::fill(strides.begin() + kernel_.reducedBegin, strides.begin() + kernel_.reducedEnd, 0);
    kernel_.outputs.push_back({dtype, strides, value, reduction});
  }

  KernelCase withOperands() {
    KernelCase made = caseOf(kernel_);
    for (const auto& [output, input] : inPlace_) made.arrayOfOutput[output] = input;
    for (size_t input = 0; input < kernel_.inputs.size(); ++input) {
      Array& array = made.arrays[input];
      const auto size = static_cast<int64_t>(byteSize(array.dtype));
      const auto origin = static_cast<int64_t>(array.origin);
      const int64_t end = (static_cast<int64_t>(array.bytes.size()) - origin) / size;
      for (int64_t element = -origin / size; element < end; ++element) {
        const bool countsTrips = kernel_.isLoop && input == 1;
        array.set(
            element, 0,
            countsTrips ? static_cast<double>(below(oneOf({3, 3, 20}))) : anyNumber(realOf(array.dtype)));
        if (isComplex(array.dtype)) array.set(element, 1, anyNumber(realOf(array.dtype)));
      }
    }
    const bool leadingIsReduced = kernel_.reducedBegin == 0 && kernel_.reducedEnd > 0;
    if (!kernel_.shape.empty() && !leadingIsReduced && below(3) == 0) {
      made.leading = static_cast<int64_t>(below(static_cast<size_t>(made.leading) + 1));
    }
    return made;
  }

  std::mt19937 random_;
  KernelKind kind_;
  bool approximate_;
  Kernel kernel_;
  KernelBuilder builder_{kernel_};
  std::array<std::vector<Register>, kRegisterTypeCount> known_;
  /// Outputs, and the inputs whose memory they are.
  std::vector<std::pair<size_t, size_t>> inPlace_;
};

}  // namespace

KernelCase randomCase(uint32_t seed, KernelKind kind, bool approximate) {
  return Generator(seed, kind, approximate).make();
}

}  // namespace gyre::core::testing
