// The forms that filters, windows and convolutions have in C++.
#include <gtest/gtest.h>

#include "gyre/gyre.hpp"

namespace gyre {
namespace {

using Numbers = std::vector<double>;

TEST(ApiSignals, OptionsDecideTheResults) {
  const Tensor impulse = tensor({1.0, 0.0, 0.0}), a = tensor({1.0, -0.5});
  const Tensor y = lfilter(1, a, impulse);
  EXPECT_EQ(y.toVector(), (Numbers{1, 0.5, 0.25}));
  const Results streamed = lfilter(1, a, impulse, {.zi = tensor({1.0})});
  ASSERT_EQ(streamed.size(), 2U);
  EXPECT_EQ(streamed[1].toVector(), Numbers{0.25});
  EXPECT_THROW(abs(streamed), Error);
  // At half of the Nyquist frequency, the first order is the mean of two samples.
  EXPECT_NEAR(sosfilt(butter(1, 0.5, {.output = "sos"}), impulse)[0].toVector()[1], 0.5, 1e-15);
}

TEST(ApiSignals, SettingsMayBeListsOrTexts) {
  const Tensor x = tensor({1.0, 2.0, 3.0}, {1, 3}), w = tensor({1.0, 1.0}, {1, 1, 2});
  EXPECT_EQ(conv(x, w).toVector(), (Numbers{3, 5}));
  EXPECT_EQ(conv(x, w, {.padding = "same"}).toVector(), (Numbers{3, 5, 3}));
  EXPECT_EQ(conv(x, w, {.stride = 2, .padding = 1}).toVector(), (Numbers{1, 5}));
  EXPECT_EQ(conv(x, w, {.padding = {1}}).toVector(), (Numbers{1, 3, 5, 3}));
  EXPECT_EQ(gaussianFilter(x, {3, 0}, {.mode = "wrap", .truncate = 0}).toVector(), x.toVector());
  EXPECT_EQ(window("tukey", 3, {.windowNumber = 0}).toVector(), (Numbers{1, 1, 1}));
  EXPECT_EQ(firwin(5, 0.5, {.passZero = "highpass"}).toVector(),
            firwin(5, 0.5, {.passZero = false}).toVector());
  EXPECT_NEAR(powerToDb(tensor({1e-9, 100.0}), {.topDb = "none"}).toVector()[0], -90, 1e-12);
  EXPECT_NEAR(powerToDb(tensor({1e-9, 100.0}), {.topDb = 30}).toVector()[0], -10, 1e-12);
  EXPECT_EQ(melFilterbank({.rate = 8000, .nFft = 16, .nMels = 3}).size(), 27);
}

}  // namespace
}  // namespace gyre
