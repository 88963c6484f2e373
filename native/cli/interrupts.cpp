#include "cli/interrupts.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace gyre::cli {
namespace {

std::atomic<bool> held = false, interrupted = false, progressShown = false;
std::string timeoutMessage;

void say(std::string_view message) {
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
}

void onSignal(int signal) {
  if (held) {
    interrupted = true;
    return;
  }
  if (progressShown) say("\r\x1B[K");
  say(signal == SIGALRM ? std::string_view(timeoutMessage) : "gyre: aborted error: interrupted\n");
  _exit(1);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  sigaction(signal, &action, nullptr);
}

}  // namespace

void handleInterrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What `nohup` or a shell has turned off stays off.
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) handle(signal, onSignal);
  }
  // Past the size limit for files, a write should fail and be cleaned up after.
  handle(SIGXFSZ, SIG_IGN);
}

void setTimeLimit(double seconds) {
  constexpr double kLongestSeconds = 1e8;
  itimerval timer{};
  if (seconds > 0) {
    timeoutMessage = core::text("gyre: aborted error: timed out after ", seconds, " s (--timeout)\n");
    handle(SIGALRM, onSignal);
    const auto microseconds = static_cast<int64_t>(std::ceil(std::min(seconds, kLongestSeconds) * 1e6));
    timer.it_value.tv_sec = microseconds / 1'000'000;
    timer.it_value.tv_usec = static_cast<suseconds_t>(microseconds % 1'000'000);
  }
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void setProgressShown(bool shown) { progressShown = shown; }

HeldInterrupts::HeldInterrupts() {
  held = true;
  handle(SIGPIPE, SIG_IGN);
}

HeldInterrupts::~HeldInterrupts() {
  handle(SIGPIPE, SIG_DFL);
  held = false;
}

void HeldInterrupts::check() {
  if (interrupted) core::fail(core::ErrorCode::aborted, "interrupted");
}

}  // namespace gyre::cli
