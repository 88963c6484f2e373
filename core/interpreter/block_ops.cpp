// The basic opcodes, as block operations.
#include "interpreter/block_ops.hpp"

#include <cstring>
#include <utility>

#include "interpreter/block_functions.hpp"
#include "kernels/scalar_ops.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "interpreter/block_ops.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h comes first.
#include <hwy/highway.h>

#include "interpreter/block_access-inl.hpp"
#include "interpreter/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace gyre::core::HWY_NAMESPACE {
namespace {

/// Runs `Op::apply(element, arguments...)`, which gives a vector of results, over the block.
template <class Op, class Result, class... Readers>
HWY_INLINE void forEachVector(Result* result, size_t elements, Readers... arguments) {
  constexpr hn::DFromV<decltype(Op::apply(0, arguments...))> d;
  for (const Result* end = result + elements; result < end; result += kGranule) {
    HWY_UNROLL(8)
    for (size_t element = 0; element < kGranule; element += hn::MaxLanes(d)) {
      hn::StoreU(Op::apply(element, arguments...), d, result + element);
    }
    (arguments.next(), ...);
  }
}

template <class Op, class Result, class... Arguments, size_t... kIndices>
HWY_INLINE void mapIndexed(const BlockInstruction& instruction, std::byte* const* slots, size_t elements,
                           std::index_sequence<kIndices...> /*indices*/) {
  forEachVector<Op>(resultOf<Result>(instruction, slots), elements,
                    Reader<Arguments>(instruction, slots, kIndices)...);
}

template <class Op, class Result, class... Arguments>
void map(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  mapIndexed<Op, Result, Arguments...>(instruction, slots, elements, std::index_sequence_for<Arguments...>());
}

template <Opcode kOpcode, class T>
struct Basic {
  static constexpr hn::ScalableTag<T> d{};

  static HWY_INLINE auto apply(size_t element, const Reader<T>& first) {
    const auto a = first.load(d, element);
    if constexpr (kOpcode == Opcode::bitcast) return a;
    if constexpr (kOpcode == Opcode::neg) return hn::Neg(a);
    if constexpr (kOpcode == Opcode::abs) return hn::Abs(a);
    if constexpr (kOpcode == Opcode::sqrt) return hn::Sqrt(a);
    if constexpr (kOpcode == Opcode::floor) return withSignOf(hn::Floor(a), a);
    if constexpr (kOpcode == Opcode::ceil) return withSignOf(hn::Ceil(a), a);
    if constexpr (kOpcode == Opcode::round) return withSignOf(hn::Round(a), a);
    if constexpr (kOpcode == Opcode::bitNot) return hn::Not(a);
  }

  static HWY_INLINE auto apply(size_t element, const Reader<T>& first, const Reader<T>& second) {
    return vectorArithmetic<kOpcode>(first.load(d, element), second.load(d, element));
  }
};

/// Bools have 32 bits, so it takes two vectors of doubles to fill one.
template <class Test, class T>
struct ToBool {
  template <class... Readers>
  static HWY_INLINE auto apply(size_t element, const Readers&... arguments) {
    constexpr hn::ScalableTag<T> d;
    constexpr hn::ScalableTag<uint32_t> bits;
    const auto first = hn::BitCast(bits, hn::VecFromMask(d, Test::of(arguments.load(d, element)...)));
    if constexpr (sizeof(T) == 4) {
      return first;
    } else {
      const auto second = hn::VecFromMask(d, Test::of(arguments.load(d, element + hn::Lanes(d))...));
      return hn::ConcatEven(bits, hn::BitCast(bits, second), first);
    }
  }
};

template <Opcode kOpcode>
struct Comparison {
  template <class V>
  static HWY_INLINE auto of(V a, V b = hn::Zero(hn::DFromV<V>())) {
    if constexpr (kOpcode == Opcode::equal) return hn::Eq(a, b);
    if constexpr (kOpcode == Opcode::notEqual) return hn::Not(hn::Eq(a, b));
    if constexpr (kOpcode == Opcode::less) return hn::Lt(a, b);
    if constexpr (kOpcode == Opcode::lessEqual) return hn::Le(a, b);
  }
};

/// T is a float, whatever the bits mean.
template <class T>
struct Select {
  static HWY_INLINE auto apply(size_t element, const Reader<int32_t>& test, const Reader<T>& yes,
                               const Reader<T>& no) {
    constexpr hn::ScalableTag<T> d;
    const auto bits = test.load(hn::Rebind<int32_t, decltype(d)>(), element);
    if constexpr (sizeof(T) == 4) {
      return hn::IfVecThenElse(hn::BitCast(d, bits), yes.load(d, element), no.load(d, element));
    } else {
      const auto wide = hn::PromoteTo(hn::RebindToSigned<decltype(d)>(), bits);
      return hn::IfVecThenElse(hn::BitCast(d, wide), yes.load(d, element), no.load(d, element));
    }
  }
};

template <class From, class To, bool kFromBool = false>
struct Cast {
  static HWY_INLINE auto apply(size_t element, const Reader<From>& source) {
    using Wider = hn::ScalableTag<std::conditional_t<(sizeof(From) > sizeof(To)), From, To>>;
    constexpr hn::Rebind<From, Wider> from;
    constexpr hn::Rebind<To, Wider> to;
    auto x = source.load(from, element);
    if constexpr (kFromBool) x = hn::Neg(x);
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
      x = hn::IfThenZeroElse(hn::IsNaN(x), x);
    }
    if constexpr (sizeof(From) < sizeof(To)) {
      return hn::PromoteTo(to, x);
    } else if constexpr (sizeof(From) > sizeof(To)) {
      return hn::DemoteTo(to, x);
    } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
      return hn::BitCast(to, x);
    } else {
      return hn::ConvertTo(to, x);
    }
  }
};

template <Opcode kOpcode, class T>
void oneByOne(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  const Reader<T> a(instruction, slots, 0), b(instruction, slots, 1);
  T* result = resultOf<T>(instruction, slots);
  HWY_UNROLL(1)
  for (size_t element = 0; element < elements; ++element) {
    const T x = a[a.isShared() ? 0 : element], y = b[b.isShared() ? 0 : element];
    if constexpr (isShift(kOpcode)) {
      result[element] = arithmetic<kOpcode>(x, y);
    } else {
      result[element] = integerFunction<kOpcode>(x, y);
    }
  }
}

template <Opcode kOpcode>
struct SharedShift {
  struct Count {
    int bits;
    HWY_INLINE void next() const {}
  };

  static HWY_INLINE auto apply(size_t element, const Reader<uint32_t>& source, const Count& count) {
    const auto x = source.load(hn::ScalableTag<uint32_t>(), element);
    return kOpcode == Opcode::shiftLeft ? hn::ShiftLeftSame(x, count.bits)
                                        : hn::ShiftRightSame(x, count.bits);
  }
};

template <Opcode kOpcode>
void shift(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  using Op = SharedShift<kOpcode>;
  const Reader<uint32_t> counts(instruction, slots, 1);
  if (!counts.isShared()) return oneByOne<kOpcode, uint32_t>(instruction, slots, elements);
  forEachVector<Op>(resultOf<uint32_t>(instruction, slots), elements, Reader<uint32_t>(instruction, slots, 0),
                    typename Op::Count{static_cast<int>(counts[0] & 31)});
}

struct UnpackBool {
  static HWY_INLINE auto apply(size_t element, const Reader<uint8_t>& bytes) {
    constexpr hn::ScalableTag<int32_t> d;
    const auto wide = hn::PromoteTo(d, bytes.load(hn::Rebind<uint8_t, decltype(d)>(), element));
    return hn::VecFromMask(d, hn::Gt(wide, hn::Zero(d)));
  }
};

struct PackBool {
  static HWY_INLINE auto apply(size_t element, const Reader<int32_t>& bools) {
    constexpr hn::CappedTag<int32_t, kGranule / 2> d;
    constexpr hn::Repartition<int16_t, decltype(d)> halves;
    constexpr hn::Rebind<int8_t, decltype(halves)> bytes;
    const auto both =
        hn::OrderedDemote2To(halves, bools.load(d, element), bools.load(d, element + hn::Lanes(d)));
    return hn::And(hn::DemoteTo(bytes, both), hn::Set(bytes, 1));
  }
};

template <class T>
void unpackComplex(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> source(instruction, slots, 0);
  T* re = resultOf<T>(instruction, slots, 0);
  T* im = resultOf<T>(instruction, slots, 1);
  for (size_t element = 0; element < elements; element += hn::Lanes(d)) {
    const auto first = source.load(d, 2 * element), second = source.load(d, 2 * element + hn::Lanes(d));
    hn::StoreU(hn::ConcatEven(d, second, first), d, re + element);
    hn::StoreU(hn::ConcatOdd(d, second, first), d, im + element);
  }
}

template <class T>
void packComplex(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> re(instruction, slots, 0), im(instruction, slots, 1);
  T* result = resultOf<T>(instruction, slots);
  for (size_t element = 0; element < elements; element += hn::Lanes(d)) {
    hn::StoreInterleaved2(re.at(d, element), im.at(d, element), d, result + 2 * element);
  }
}

template <class T>
void multiplyPacked(const BlockInstruction& instruction, std::byte* const* slots, size_t elements) {
  constexpr hn::ScalableTag<T> d;
  const Reader<T> first(instruction, slots, 0), second(instruction, slots, 1);
  T* result = resultOf<T>(instruction, slots);
  HWY_UNROLL(2)
  for (size_t index = 0; index < 2 * elements; index += hn::Lanes(d)) {
    const auto a = first.load(d, index), b = second.load(d, index);
    const auto straight = hn::Mul(a, hn::DupEven(b)), crossed = hn::Mul(hn::Reverse2(d, a), hn::DupOdd(b));
    hn::StoreU(hn::AddSub(straight, crossed), d, result + index);
  }
}

template <class T>
constexpr BlockOp kCopy = map<Basic<Opcode::bitcast, T>, T, T>;

template <class T>
struct BasicOps {
  template <Opcode kOpcode>
  static constexpr BlockOp entry() {
    using enum Opcode;
    constexpr bool kFloat = std::is_floating_point_v<T>;
    // Where the sign makes no difference, the integer types share code.
    using Signed = std::conditional_t<kFloat, T, int32_t>;
    using Bits = std::conditional_t<sizeof(T) == 8, double, float>;
    constexpr bool kRounds = kOpcode == floor || kOpcode == ceil || kOpcode == round;
    constexpr bool kBitwise = kOpcode == bitAnd || kOpcode == bitOr || kOpcode == bitXor;

    if constexpr (kOpcode == bitcast || (kOpcode == abs && std::is_unsigned_v<T>) || (kRounds && !kFloat)) {
      return kCopy<Bits>;
    } else if constexpr (kOpcode == select) {
      return map<Select<Bits>, Bits, int32_t, Bits, Bits>;
    } else if constexpr (kOpcode == neg || kOpcode == abs ||
                         (kFloat ? kRounds || kOpcode == sqrt : kOpcode == bitNot)) {
      return map<Basic<kOpcode, Signed>, Signed, Signed>;
    } else if constexpr (kOpcode == add || kOpcode == sub || kOpcode == mul ||
                         (kFloat ? kOpcode == div || kOpcode == copySign : kBitwise)) {
      return map<Basic<kOpcode, Signed>, Signed, Signed, Signed>;
    } else if constexpr (kOpcode == minimum || kOpcode == maximum) {
      return map<Basic<kOpcode, T>, T, T, T>;
    } else if constexpr (isComparison(kOpcode)) {
      return map<ToBool<Comparison<kOpcode>, T>, uint32_t, T, T>;
    } else if constexpr (isShift(kOpcode) && !kFloat) {
      return shift<kOpcode>;
    } else if constexpr (isDivisionOrPower(kOpcode) && !kFloat) {
      return oneByOne<kOpcode, T>;
    } else {
      return nullptr;
    }
  }
};

BlockOp findBasic(Opcode opcode, DType type) {
  if (type == DType::float32) return lookUp<BasicOps<float>>(opcode);
  if (type == DType::float64) return lookUp<BasicOps<double>>(opcode);
  return type == DType::int32 ? lookUp<BasicOps<int32_t>>(opcode) : lookUp<BasicOps<uint32_t>>(opcode);
}

template <class T>
BlockOp floatForm(BlockForm form) {
  // In the order of BlockForm.
  static constexpr BlockOp kTable[] = {kCopy<T>, unpackComplex<T>, packComplex<T>, multiplyPacked<T>};
  return kTable[static_cast<size_t>(form)];
}

BlockOp findForm(BlockForm form, DType type) {
  if (type == DType::boolean && form == BlockForm::unpack) return map<UnpackBool, int32_t, uint8_t>;
  if (type == DType::boolean && form == BlockForm::pack) return map<PackBool, int8_t, int32_t>;
  return type == DType::float64 ? floatForm<double>(form) : floatForm<float>(form);
}

template <class From, class To, bool kFromBool>
constexpr BlockOp castEntry() {
  if constexpr (std::is_same_v<From, To> && !kFromBool) {
    return kCopy<std::conditional_t<sizeof(To) == 8, double, float>>;
  } else {
    return map<Cast<From, To, kFromBool>, To, From>;
  }
}

template <class From, bool kFromBool = false>
constexpr BlockOp kCasts[kRegisterTypeCount] = {
    map<ToBool<Comparison<Opcode::notEqual>, From>, uint32_t, From>, castEntry<From, int32_t, kFromBool>(),
    castEntry<From, uint32_t, kFromBool>(), castEntry<From, float, kFromBool>(),
    castEntry<From, double, kFromBool>()};

BlockOp findCast(DType from, DType to) {
  static constexpr const BlockOp* kTable[] = {kCasts<int32_t, true>, kCasts<int32_t>, kCasts<uint32_t>,
                                              kCasts<float>, kCasts<double>};
  return kTable[static_cast<size_t>(from)][static_cast<size_t>(to)];
}

}  // namespace
}  // namespace gyre::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gyre::core {

HWY_EXPORT(findBasic);
HWY_EXPORT(findForm);
HWY_EXPORT(findCast);

BlockOp blockOp(Opcode opcode, DType type) {
  if (isFloat(type) && isFunction(opcode)) return blockFunction(opcode, type);
  return HWY_DYNAMIC_DISPATCH(findBasic)(opcode, type);
}

BlockOp blockOp(BlockForm form, DType type) { return HWY_DYNAMIC_DISPATCH(findForm)(form, type); }

BlockOp blockCast(DType from, DType to) { return HWY_DYNAMIC_DISPATCH(findCast)(from, to); }

}  // namespace gyre::core
#endif
