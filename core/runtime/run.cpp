#include "runtime/run.hpp"

#include <cstdio>

#include "runtime/executor.hpp"

namespace gyre::core {
namespace {

void printToStandardOutput(const std::string& line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

}  // namespace

Run::Run(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      session_(program_->executable->newSession()),
      executor_(std::make_unique<Executor>(*program_, *session_)),
      bindings_(program_->variables.size()),
      print_(printToStandardOutput) {
  // Made now, so that a run that has been prepared allocates nothing.
  for (size_t index = 0; index < bindings_.size(); ++index) {
    if (writes(index)) program_->variables[index]->workingCopy();
  }
}

Run::~Run() { cancel(); }

bool Run::writes(size_t variable) const {
  return program_->plan.variables[variable].kind != VariableUse::Kind::read;
}

void Run::start() {
  cancel();
  const std::vector<VariablePtr>& variables = program_->variables;
  for (size_t index = 0; index < variables.size(); ++index) {
    if (writes(index)) variables[index]->checkIdle();
  }
  for (size_t index = 0; index < variables.size(); ++index) {
    Variable& variable = *variables[index];
    const bool byRows = program_->plan.variables[index].kind == VariableUse::Kind::rows;
    if (writes(index)) {
      variable.written_ = true;
      if (!byRows) variable.dirty_.markAll();
      bindings_[index] = {variable.workingCopy(), byRows ? &variable.dirty_ : nullptr};
    } else {
      ++variable.readers_;
      bindings_[index] = {variable.committed_.data(), nullptr};
    }
  }
  running_ = true;
  executor_->restart(clock_);
  try {
    session_->start(bindings_, print_);
  } catch (...) {
    cancel();
    throw;
  }
}

bool Run::advance(int64_t budget) {
  if (!running_) fail(ErrorCode::value, "the run has not been started");
  try {
    if (!executor_->advance(budget)) return false;
    session_->finish();
    for (size_t index = 0; index < bindings_.size(); ++index) {
      const Variable& variable = *program_->variables[index];
      if (writes(index) && variable.readers_ > 0) variable.checkIdle();
    }
  } catch (...) {
    cancel();
    throw;
  }
  release(true);
  return true;
}

void Run::complete() {
  // In wasm, a function is optimised only once it has returned.
  constexpr int64_t kSlice = 10'000'000;
  start();
  while (!advance(kSlice)) {
  }
}

void Run::cancel() {
  if (running_) release(false);
}

void Run::release(bool commit) {
  running_ = false;
  for (size_t index = 0; index < bindings_.size(); ++index) {
    Variable& variable = *program_->variables[index];
    if (!writes(index)) {
      --variable.readers_;
      continue;
    }
    std::byte* const working = variable.working_.data();
    std::byte* const committed = variable.committed_.data();
    variable.dirty_.flush(commit ? working : committed, commit ? committed : working);
    variable.written_ = false;
  }
}

Progress Run::progress() const { return executor_->progress(); }

std::vector<StepProfile> Run::profile() const { return executor_->profile(); }

}  // namespace gyre::core
