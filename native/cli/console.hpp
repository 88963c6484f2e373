// Results go to standard output; messages and progress to standard error.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "runtime/run.hpp"

namespace gyre::cli {

void print(std::string_view text);
/// Fails if anything that was printed has been lost, as on a full disk.
void finishPrinting();
/// One line on standard error, after the program's name.
void remark(std::string_view message);

/// Three digits and a unit, such as `1.25 ms`.
std::string formatSeconds(double seconds);
std::string formatBytes(uint64_t bytes);

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// One line that is redrawn in place, if standard error is a terminal and the run is long.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void update(const core::Progress& progress);
  void clear();

 private:
  bool enabled_;
  bool shown_ = false;
  Stopwatch stopwatch_;
  double nextDraw_;
  // Where the present loop was first seen: a graph may run several in turn.
  core::Progress first_, latest_;
  double firstSeen_ = 0;
};

}  // namespace gyre::cli
