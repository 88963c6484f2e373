// The windows that are known by name, for every op that takes one.
#pragma once

#include <array>

#include "ops/composite.hpp"

namespace gyre::core {

/// In the order of kWindowNames. The last three take a number.
enum class WindowKind : uint8_t {
  hann,
  hamming,
  blackman,
  rect,
  boxcar,
  bartlett,
  blackmanharris,
  kaiser,
  tukey,
  gaussian
};
inline constexpr std::array kWindowNames{"hann",     "hamming",        "blackman", "rect",  "boxcar",
                                         "bartlett", "blackmanharris", "kaiser",   "tukey", "gaussian"};

/// Makes a `text` or `textOrTensor` setting name a window. The op must also list kWindowNumberOption.
constexpr Parameter namingWindow(Parameter setting) {
  return setting.oneOf(kWindowNames).typedAs(Parameter::Typing::window);
}
inline constexpr Parameter kPeriodicWindowOption =
    namingWindow(option("window", ParameterKind::textOrTensor, "A periodic window by name, or a vector."))
        .byDefaultText("hann");
inline constexpr Parameter kWindowNumberOption =
    option("windowNumber", ParameterKind::tensor,
           R"(The beta of a "kaiser" window, the alpha of a "tukey" or the deviation of a "gaussian".)")
        .typedAs(Parameter::Typing::ofWindow);

/// As weak floats. `number` is a weak scalar, for the kinds that take one.
Term windowOf(Emitter& emitter, WindowKind kind, Term number, Size length, bool periodic);
/// The window that the text `setting` names, with its number.
Term namedWindow(const Arguments& arguments, const char* setting, Size length, bool periodic);

}  // namespace gyre::core
