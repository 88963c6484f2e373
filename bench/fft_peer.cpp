// Times FFTW or KissFFT on the array in a .npy file, and writes its spectrum to another if asked to.
//
//   bench_fft_peer fftw|kiss SIGNAL.npy AXES WISDOM [SPECTRUM.npy]
//
// AXES is a row of digits. FFTW keeps its measured plans in the file WISDOM from one run to the next.
#include <algorithm>
#include <chrono>
#include <complex>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <functional>
#include <kissfft/kissfft.hh>
#include <sstream>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "io/npy.hpp"

#ifdef GYRE_WITH_FFTW
#include <fftw3.h>
#endif

namespace gyre::core {
namespace {

struct Task {
  Tensor signal;
  Tensor spectrum;
  std::string axes;
  std::string wisdom;
};

double secondsOf(const std::function<void()>& call, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats;
}

/// The best time of one of the two transforms that `pair` makes.
double bestOfPair(const std::function<void()>& pair) {
  constexpr double kSampleSeconds = 0.001;
  constexpr double kSliceSeconds = 0.05;
  double best = secondsOf(pair, 1);
  for (double spent = 0; spent < kSliceSeconds;) {
    const int repeats = 1 + static_cast<int>(kSampleSeconds / best);
    const double seconds = secondsOf(pair, repeats);
    best = std::min(best, seconds);
    spent += seconds * repeats;
  }
  return best / 2;
}

/// Zeros take as long as other numbers, and stay finite when they are transformed again and again unscaled.
Buffer zerosLike(const Tensor& tensor) {
  Buffer buffer(tensor.type().bytes());
  std::memset(buffer.data(), 0, buffer.size());
  return buffer;
}

template <class T>
double timeKiss(Task& task) {
  using Complex = std::complex<T>;
  const kissfft<T> kiss(static_cast<size_t>(task.signal.type().shape.elements().value()), false);
  kiss.transform(reinterpret_cast<const Complex*>(task.signal.data()),
                 reinterpret_cast<Complex*>(task.spectrum.data()));
  const Buffer first = zerosLike(task.signal);
  const Buffer second = zerosLike(task.signal);
  return bestOfPair([&] {
    kiss.transform(first.as<Complex>(), second.as<Complex>());
    kiss.transform(second.as<Complex>(), first.as<Complex>());
  });
}

#ifdef GYRE_WITH_FFTW
template <class T>
struct Fftw;

#define GYRE_FFTW(Real, prefix)                                              \
  template <>                                                                \
  struct Fftw<Real> {                                                        \
    using Complex = prefix##_complex;                                        \
    static constexpr auto planComplex = prefix##_plan_guru_dft;              \
    static constexpr auto planFromReal = prefix##_plan_guru_dft_r2c;         \
    static constexpr auto planToReal = prefix##_plan_guru_dft_c2r;           \
    static constexpr auto execute = prefix##_execute;                        \
    static constexpr auto executeOn = prefix##_execute_dft;                  \
    static constexpr auto readWisdom = prefix##_import_wisdom_from_filename; \
    static constexpr auto writeWisdom = prefix##_export_wisdom_to_filename;  \
  }
GYRE_FFTW(float, fftwf);
GYRE_FFTW(double, fftw);

template <class In, class Out, class Planner, class... Sign>
auto measuredPlan(Planner planner, const Task& task, bool inverse, In* input, Out* output, Sign... sign) {
  const std::vector<int64_t> signal = task.signal.type().shape.sizes();
  const std::vector<int64_t> spectrum = task.spectrum.type().shape.sizes();
  std::vector<fftw_iodim> transformed;
  std::vector<fftw_iodim> batch;
  int strides[] = {1, 1};
  for (size_t axis = signal.size(); axis-- > 0;) {
    auto& list = task.axes.find(static_cast<char>('0' + axis)) == std::string::npos ? batch : transformed;
    list.insert(list.begin(), {static_cast<int>(signal[axis]), strides[inverse], strides[!inverse]});
    strides[0] *= static_cast<int>(signal[axis]);
    strides[1] *= static_cast<int>(spectrum[axis]);
  }
  return planner(static_cast<int>(transformed.size()), transformed.data(), static_cast<int>(batch.size()),
                 batch.data(), input, output, sign..., FFTW_MEASURE);
}

template <class T>
double timeFftw(Task& task) {
  using Library = Fftw<T>;
  using Complex = typename Library::Complex;
  const Buffer first = zerosLike(task.signal);
  const Buffer second = zerosLike(task.spectrum);
  auto* const signal = first.as<Complex>();
  auto* const spectrum = second.as<Complex>();
  const bool real = !isComplex(task.signal.type().dtype);

  Library::readWisdom(task.wisdom.c_str());
  const auto forward = real ? measuredPlan(Library::planFromReal, task, false, first.as<T>(), spectrum)
                            : measuredPlan(Library::planComplex, task, false, signal, spectrum, FFTW_FORWARD);
  // A complex inverse is the same work as the forward transform, and measuring plans takes long.
  const auto back = real ? measuredPlan(Library::planToReal, task, true, spectrum, first.as<T>()) : nullptr;
  Library::writeWisdom(task.wisdom.c_str());

  std::memcpy(first.data(), task.signal.data(), first.size());
  Library::execute(forward);
  std::memcpy(task.spectrum.data(), second.data(), second.size());
  std::memset(first.data(), 0, first.size());
  return bestOfPair([&] {
    Library::execute(forward);
    real ? Library::execute(back) : Library::executeOn(forward, spectrum, signal);
  });
}
#else
template <class T>
double timeFftw(Task&) {
  fail(ErrorCode::value, "this program was built without FFTW; ./dev bench fetches it");
}
#endif

Task readTask(const std::string& path, const std::string& axes, const std::string& wisdom) {
  std::ostringstream file;
  file << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string bytes = std::move(file).str();
  Tensor signal = readNpy(std::as_bytes(std::span(bytes)));
  const DType dtype = signal.type().dtype;
  Shape shape = signal.type().shape;
  const int last = axes.back() - '0';
  if (!isComplex(dtype)) shape = shape.with(last, shape[last] / 2 + 1);
  return {std::move(signal), Tensor(Type{complexOf(dtype), shape}), axes, wisdom};
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() < 4) fail(ErrorCode::value, "give fftw|kiss SIGNAL.npy AXES WISDOM [SPECTRUM.npy]");
  Task task = readTask(arguments[1], arguments[2], arguments[3]);
  const bool wide = isDouble(task.signal.type().dtype);
  const auto time = arguments[0] == "kiss" ? (wide ? timeKiss<double> : timeKiss<float>)
                                           : (wide ? timeFftw<double> : timeFftw<float>);
  std::printf("{\"seconds\": %g}\n", time(task));
  if (arguments.size() == 4) return;
  const Buffer npy = writeNpy(task.spectrum.view());
  std::ofstream(arguments[4], std::ios::binary)
      .write(npy.as<char>(), static_cast<std::streamsize>(npy.size()));
}

}  // namespace
}  // namespace gyre::core

int main(int count, char** arguments) {
  try {
    gyre::core::run({arguments + 1, arguments + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_fft_peer: %s\n", error.what());
    return 1;
  }
}
