// The C++ functions of the first release, with the names of their options' types, which the generator must
// keep. A new op needs no call here. What the ops compute is the conformance suite's job.
#include <gtest/gtest.h>

#include "api/function.hpp"
#include "gyre/gyre.hpp"
#include "ops/table.hpp"

namespace gyre {
namespace {

/// The calls of one function: each is kept as it was written, with its result.
struct Calls {
  std::vector<std::string> sources;
  std::vector<Tensor> results;
};

#define CALL(...) (calls.sources.emplace_back(#__VA_ARGS__), calls.results.push_back(__VA_ARGS__))

// clang-format off
void callElementwiseOps(Calls& calls, const Tensor& x, const Tensor& b) {
  CALL(add(x, x)); CALL(sub(x, x)); CALL(mul(x, x)); CALL(div(x, x)); CALL(neg(x)); CALL(pow(x, x));
  CALL(mod(x, x)); CALL(floorDiv(x, x)); CALL(square(x)); CALL(sqrt(x)); CALL(abs(x)); CALL(sign(x));
  CALL(minimum(x, x)); CALL(maximum(x, x)); CALL(clip(x, 0, 1)); CALL(floor(x)); CALL(ceil(x));
  CALL(round(x, RoundOptions{.decimals = 2})); CALL(exp(x)); CALL(expm1(x)); CALL(log(x)); CALL(log1p(x)); CALL(log2(x));
  CALL(log10(x)); CALL(sin(x)); CALL(cos(x)); CALL(tan(x)); CALL(asin(x)); CALL(acos(x)); CALL(atan(x));
  CALL(atan2(x, x)); CALL(sinh(x)); CALL(cosh(x)); CALL(tanh(x)); CALL(sigmoid(x)); CALL(complex(x, x));
  CALL(real(x)); CALL(imag(x)); CALL(conj(x)); CALL(angle(x)); CALL(cis(x)); CALL(equal(x, x));
  CALL(notEqual(x, x)); CALL(less(x, x)); CALL(lessEqual(x, x)); CALL(greater(x, x));
  CALL(greaterEqual(x, x)); CALL(logicalAnd(b, b)); CALL(logicalOr(b, b)); CALL(logicalNot(b));
  CALL(isNaN(x)); CALL(isFinite(x)); CALL(where(b, x, x)); CALL(stopGradient(x));
}
// clang-format on

void callCreationOps(Calls& calls, const Tensor& x) {
  CALL(zeros({2, dim(x, 0)}, DTypeOptions{.dtype = DType::int32}));
  CALL(ones(3, DTypeOptions{.dtype = DType::float32}));
  CALL(full({2}, 7, DTypeOptions{.dtype = DType::float32}));
  CALL(zerosLike(x, DTypeOptions{.dtype = DType::int32}));
  CALL(onesLike(x, DTypeOptions{.dtype = DType::int32}));
  CALL(arange(5, DTypeOptions{.dtype = DType::float32}));
  CALL(arange(1, 5, DTypeOptions{.dtype = DType::float32}));
  CALL(arange(1, 5, 2, DTypeOptions{.dtype = DType::float32}));
  CALL(linspace(0, 1, 5, LinspaceOptions{.endpoint = false, .dtype = DType::float32}));
  CALL(eye(3, EyeOptions{.k = 1, .dtype = DType::float32}));
  CALL(eye(3, 4, EyeOptions{.k = 1, .dtype = DType::float32}));
  CALL(random::key(1));
  const Tensor key = calls.results.back();
  CALL(random::split(key, 3));
  CALL(random::foldIn(key, 2));
  CALL(random::uniform(key, {2}, DTypeOptions{.dtype = DType::float32}));
  CALL(random::normal(key, {2}, DTypeOptions{.dtype = DType::float32}));
  CALL(random::randint(key, {2}, 0, 5));
}

void callAxisOps(Calls& calls, const Tensor& x, const Tensor& b) {
  CALL(sum(x, ReduceOptions{.axis = {0, 1}, .keepdims = true}));
  CALL(prod(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(mean(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(min(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(max(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(argmin(x, ArgReduceOptions{.axis = 0, .keepdims = true}));
  CALL(argmax(x, ArgReduceOptions{.axis = 0, .keepdims = true}));
  CALL(any(b, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(all(b, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(logsumexp(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(median(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(norm(x, ReduceOptions{.axis = 0, .keepdims = true}));
  CALL(cumsum(x, AxisOptions{.axis = 1}));
  CALL(sort(x, AxisOptions{.axis = 1}));
  CALL(argsort(x, AxisOptions{.axis = 1}));
  CALL(reshape(x, {2, -1}));
  CALL(transpose(x, {1, 0}));
  CALL(broadcastTo(x, {2, 8, 8}));
  CALL(expandDims(x, 0));
  CALL(squeeze(calls.results.back(), 0));
  CALL(concat({x, x}, AxisOptions{.axis = 1}));
  CALL(stack({x, x}, AxisOptions{.axis = 1}));
  CALL(pad(x, {1, 2}, PadOptions{.mode = "constant", .constantValues = 3}));
  CALL(pad(x, {{1, 2}, {0, 3}}, PadOptions{.mode = "edge"}));
  CALL(flip(x, 1));
  CALL(roll(x, 2, RollOptions{.axis = 1}));
  CALL(astype(x, DType::int32));
  CALL(dim(x, 1));
  CALL(slice(x, 1, 5, SliceOptions{.axis = 1, .step = 2}));
  CALL(take(x, 2, AxisOptions{.axis = 1}));
  CALL(dynamicSlice(x, 2, 3, AxisOptions{.axis = 1}));
  CALL(update(x, 2, x[0], AxisOptions{.axis = 1}));
  CALL(updateSlice(x, 0, x, AxisOptions{.axis = 1}));
  CALL(scatterAdd(x, arange(8), x, AxisOptions{.axis = 1}));
  CALL(matmul(x, x));
  CALL(dot(x, x));
  CALL(vdot(x, x));
  CALL(solve(x, x));
  CALL(cholesky(x));
}

void callSignalOps(Calls& calls, const Tensor& x) {
  CALL(fft(x, FftOptions{.n = 6, .axis = 0, .norm = "ortho"}));
  CALL(ifft(x, FftOptions{.n = 6, .axis = 0, .norm = "ortho"}));
  CALL(rfft(x, FftOptions{.n = 6, .axis = 0, .norm = "ortho"}));
  CALL(irfft(x, FftOptions{.n = 6, .axis = 0, .norm = "ortho"}));
  CALL(fft2(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(ifft2(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(rfft2(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(irfft2(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(fftn(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(ifftn(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(rfftn(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(irfftn(x, FftnOptions{.s = {4, 6}, .axes = {1, 0}, .norm = "ortho"}));
  CALL(fftfreq(4, FrequencyOptions{.d = 0.5, .dtype = DType::float32}));
  CALL(rfftfreq(4, FrequencyOptions{.d = 0.5, .dtype = DType::float32}));
  CALL(fftshift(x, AxesOptions{.axes = 1}));
  CALL(ifftshift(x, AxesOptions{.axes = 1}));
  CALL(stft(x, StftOptions{.nFft = 4, .hop = 2, .window = "hamming", .center = false}));
  CALL(istft(calls.results.back(),
             IstftOptions{.nFft = 4, .hop = 2, .window = "hamming", .center = false, .length = 7}));
  CALL(window("hann", 4, WindowOptions{.periodic = false, .dtype = DType::float32}));
  CALL(frame(x, FrameOptions{.size = 4, .hop = 2}));
  CALL(overlapAdd(x, OverlapAddOptions{.hop = 2}));
  CALL(fftconvolve(x, x, ConvolveOptions{.mode = "same", .axes = 1}));
  CALL(dct(x, DctOptions{.type = 3, .n = 6, .axis = 0, .norm = "ortho"}));
  CALL(idct(x, DctOptions{.type = 3, .n = 6, .axis = 0, .norm = "ortho"}));
}

/// How an option with this value is written in C++.
std::string sourceOf(const core::Parameter& parameter, const core::Attr& attr) {
  using Kind = core::Parameter::Kind;
  const std::string start = '.' + attr.name + " = ";
  if (parameter.kind == Kind::dtype) return start + "DType::" + attr.text;
  if (attr.kind == core::Attr::Kind::text) return start + '"' + attr.text + '"';
  if (parameter.kind == Kind::flag) return start + (attr.entries[0].number != 0 ? "true" : "false");
  std::string numbers;
  for (const core::Attr::Entry& entry : attr.entries)
    numbers += core::text(numbers.empty() ? "" : ", ", entry.number);
  return start + (attr.entries.size() == 1 ? numbers : '{' + numbers + '}');
}

TEST(CppOps, ReleasedCallsCompileAndHandOverTheirSettings) {
  Calls calls;
  const Function function = compile(
      [&](const Tensor& x, const Tensor& b) {
        callElementwiseOps(calls, x, b);
        callCreationOps(calls, x);
        callAxisOps(calls, x, b);
        callSignalOps(calls, x);
        return calls.results;
      },
      {{"x", DType::float64, {8, 8}}, {"b", DType::boolean, {8, 8}}});

  const core::Graph& graph = *function.handle()->graph;
  for (size_t index = 0; index < calls.sources.size(); ++index) {
    const std::string& source = calls.sources[index];
    const core::Node& node = *graph.producer(graph.root().results[index]);
    std::string name = source.substr(0, source.find('('));
    if (const size_t colons = name.find("::"); colons != std::string::npos) name.replace(colons, 2, ".");
    ASSERT_EQ(node.op->name, name);
    for (const core::Parameter& parameter : core::findComposite(name)->parameters) {
      const core::Attr* attr = node.attrs.find(parameter.name);
      if (parameter.use != core::Parameter::Use::option) continue;
      ASSERT_EQ(attr != nullptr, source.find(core::text(".", parameter.name, " = ")) != std::string::npos)
          << source << ": " << parameter.name;
      if (attr == nullptr) continue;
      EXPECT_NE(source.find(sourceOf(parameter, *attr)), std::string::npos) << source << ": " << attr->name;
    }
  }
}

using Numbers = std::vector<double>;

TEST(CppOps, PositionalArgumentsKeepTheirOrder) {
  const Tensor x = tensor({1.0, 2.0, 3.0, 4.0});
  EXPECT_EQ(arange(1, 6, 2).toVector(), (Numbers{1, 3, 5}));
  EXPECT_EQ(linspace(0, 1, 3).toVector(), (Numbers{0, 0.5, 1}));
  EXPECT_EQ(eye(1, 2).shape(), (std::vector<int64_t>{1, 2}));
  EXPECT_EQ(clip(x, 2, 3).toVector(), (Numbers{2, 2, 3, 3}));
  EXPECT_EQ(clip(x, {}, 2).toVector(), (Numbers{1, 2, 2, 2}));
  EXPECT_EQ(slice(x, 1, 3).toVector(), (Numbers{2, 3}));
  EXPECT_EQ(slice(x, {}, {}, {.step = -2}).toVector(), (Numbers{4, 2}));
  EXPECT_EQ(dynamicSlice(x, 1, 2).toVector(), (Numbers{2, 3}));
  EXPECT_EQ(update(x, 1, 0).toVector(), (Numbers{1, 0, 3, 4}));
  EXPECT_EQ(where(x > 2, x, 0).toVector(), (Numbers{0, 0, 3, 4}));
  EXPECT_EQ(pad(reshape(x, {2, 2}), {{0, 1}, {1, 0}}).toVector(), (Numbers{0, 1, 2, 0, 3, 4, 0, 0, 0}));
  EXPECT_EQ(complex(1, 2).item<std::complex<double>>(), std::complex(1.0, 2.0));
  EXPECT_EQ(atan2(0, 1).item(), 0);
  EXPECT_EQ(real(stft(x, {.nFft = 4, .window = x, .center = false}))[0][0].item(), 30);
}

TEST(CppOps, ALoneNumberIsNotAListOfOne) {
  const Tensor x = tensor({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(split(x, 2)[0].toVector(), (Numbers{1, 2, 3}));
  EXPECT_EQ(split(x, {2})[0].toVector(), (Numbers{1, 2}));
  EXPECT_EQ(tensordot(x, x, {.axes = 1}).item(), 91);
  EXPECT_EQ(tensordot(x, x, {.axes = {0, 0}}).item(), 91);
}

TEST(CppOps, Operators) {
  const Tensor x = tensor({1, 2, 3});
  EXPECT_EQ((-x + 10 - x * 2).toVector(), (Numbers{7, 4, 1}));
  EXPECT_EQ((6 / x).toVector(), (Numbers{6, 3, 2}));
  EXPECT_EQ((x % 2).toVector(), (Numbers{1, 0, 1}));
  const Tensor flags =
      stack({x == 2, x != 2, x<2, x <= 2, (x > 2), x >= 2, !(x < 3), x> 1 && x < 3, x < 2 || x > 2});
  EXPECT_EQ(matmul(astype(flags, DType::int32), tensor({100, 10, 1})).toVector(),
            (Numbers{10, 101, 100, 110, 1, 11, 1, 10, 101}));
  Tensor y = x;
  ((((y += 4) -= 1) *= 2) %= 9) /= 2;
  EXPECT_EQ(y.toVector(), (Numbers{4, 0.5, 1.5}));
  EXPECT_EQ(x.toVector(), (Numbers{1, 2, 3}));
}

}  // namespace
}  // namespace gyre
