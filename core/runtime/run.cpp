#include "runtime/run.hpp"

#include <algorithm>
#include <cstdio>

#include "runtime/executor.hpp"
#include "runtime/failures.hpp"

namespace gyre::core {
namespace {

void printToStandardOutput(const std::string& line) {
  std::fwrite(line.data(), 1, line.size(), stdout);
  std::fputc('\n', stdout);
}

std::unique_ptr<Session> sessionFor(const Program& program) {
  try {
    return program.executable->newSession();
  } catch (Error& error) {
    if (error.code() == ErrorCode::memory) nameLargestTensor(program.plan, error);
    throw;
  }
}

}  // namespace

Program::Program(Plan plan, std::vector<VariablePtr> variables, std::shared_ptr<const Device> device)
    : device(std::move(device)),
      variables(std::move(variables)),
      plan(std::move(plan)),
      executable(this->device->load(this->plan)) {}

std::string Program::explain() const { return core::explain(plan, executable->notes()); }

Run::Run(std::shared_ptr<const Program> program)
    : program_(std::move(program)),
      session_(sessionFor(*program_)),
      executor_(std::make_unique<Executor>(*program_, *session_)),
      bindings_(program_->variables.size()),
      replicas_(bindings_.size()),
      listeners_{printToStandardOutput} {
  // Made now, so that a run that has been prepared allocates nothing.
  for (size_t index = 0; index < bindings_.size(); ++index) {
    try {
      reserveVariable(index);
    } catch (Error& error) {
      const Variable& variable = *program_->variables[index];
      if (error.code() == ErrorCode::memory) {
        error.reword(
            text("no room for a working copy of ", variable, ", ", variable.type(), "; ", error.what()));
      }
      throw;
    }
  }
}

void Run::reserveVariable(size_t index) {
  Variable& variable = *program_->variables[index];
  auto& [replica, room] = replicas_[index];
  for (const Variable::Residence& residence : variable.residences_) {
    if (residence.device.lock() == program_->device) replica = residence.replica;
  }
  if (!replica) {
    replica = program_->device->replicate(variable.type().bytes());
    if (replica) variable.residences_.push_back({program_->device, replica});
  }
  if (replica) {
    room = replica->reserve(writes(index));
  } else if (writes(index)) {
    variable.workingCopy();
  }
}

VariableBinding Run::bind(size_t index) {
  Variable& variable = *program_->variables[index];
  if (Replica* replica = replicas_[index].replica.get()) {
    if (!replica->isCurrent()) replica->load(variable.view().data);
    return {replica->open(writes(index))};
  }
  variable.view();
  if (!writes(index)) return {variable.committed_.data()};
  if (program_->plan.variables[index].kind == VariableUse::Kind::rows)
    return {variable.workingCopy(), &variable.dirty_};
  variable.dirty_.markAll();
  return {variable.workingCopy()};
}

Run::~Run() { cancel(); }

bool Run::writes(size_t variable) const {
  return program_->plan.variables[variable].kind != VariableUse::Kind::read;
}

void Run::checkStarted() const {
  if (!running_) fail(ErrorCode::value, "the run has not been started");
}

void Run::start(const DeviceData& data) {
  cancel();
  const std::vector<VariablePtr>& variables = program_->variables;
  for (size_t index = 0; index < variables.size(); ++index) {
    if (writes(index)) variables[index]->checkIdle();
  }
  running_ = true;
  try {
    for (; held_ < variables.size(); ++held_) {
      bindings_[held_] = bind(held_);
      if (writes(held_)) {
        variables[held_]->written_ = true;
      } else {
        ++variables[held_]->readers_;
      }
    }
    executor_->restart(clock_);
    session_->use(data);
    session_->start(bindings_, listeners_);
  } catch (...) {
    cancel();
    throw;
  }
}

int64_t Run::budgetFor(int64_t usual, double seconds) const {
  const std::optional<int64_t> slice = program_->device->timeSlice();
  return slice ? static_cast<int64_t>(std::clamp(seconds * 1e9, 1.0, static_cast<double>(*slice))) : usual;
}

bool Run::advance(int64_t budget) {
  if (!compute(budget)) return false;
  commit();
  return true;
}

bool Run::compute(int64_t budget) {
  checkStarted();
  try {
    if (!executor_->advance(budget)) return false;
    session_->finish();
  } catch (...) {
    cancel();
    throw;
  }
  return true;
}

void Run::commit() {
  checkStarted();
  try {
    for (size_t index = 0; index < bindings_.size(); ++index) {
      const Variable& variable = *program_->variables[index];
      if (writes(index) && variable.readers_ > 0) variable.checkIdle();
    }
  } catch (...) {
    cancel();
    throw;
  }
  release(true);
}

void Run::complete() {
  // In wasm, a function is optimised only once it has returned.
  constexpr int64_t kSlice = 10'000'000;
  start();
  while (!advance(budgetFor(kSlice))) {
  }
}

void Run::cancel() { release(false); }

void Run::release(bool commit) {
  if (std::exchange(running_, false)) session_->stop();
  for (; held_ > 0; --held_) {
    Variable& variable = *program_->variables[held_ - 1];
    if (!writes(held_ - 1)) {
      --variable.readers_;
      continue;
    }
    Replica* const replica = replicas_[held_ - 1].replica.get();
    if (replica == nullptr) {
      std::byte* const working = variable.working_.data();
      std::byte* const committed = variable.committed_.data();
      variable.dirty_.flush(commit ? working : committed, commit ? committed : working);
    } else if (commit) {
      replica->commit();
    }
    if (commit) variable.outdateAllBut(replica);
    variable.written_ = false;
  }
}

Progress Run::progress() const { return executor_->progress(); }

std::vector<StepProfile> Run::profile() const { return executor_->profile(); }

}  // namespace gyre::core
