// Ctrl-C and --timeout. Files are only written after a run, so until then the process can simply end, at
// once, whether it is reading, planning or in the middle of a long step.
#pragma once

namespace gyre::cli {

void handleInterrupts();

/// Ends the process with status 1 after this long. Zero cancels the limit.
void setTimeLimit(double seconds);

/// Whether a message about stopping must first clear a line of progress.
void setProgressShown(bool shown);

/// While it lives, an interrupt is only noted, so that temporary files can be removed.
class HeldInterrupts {
 public:
  HeldInterrupts();
  HeldInterrupts(const HeldInterrupts&) = delete;
  HeldInterrupts& operator=(const HeldInterrupts&) = delete;
  ~HeldInterrupts();

  /// An `aborted` error if there has been one.
  static void check();
};

}  // namespace gyre::cli
