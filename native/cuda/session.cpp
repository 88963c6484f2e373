#include "cuda/block_loop.hpp"
#include "cuda/executable.hpp"
#include "cuda/loop_graph.hpp"
#include "cuda/ports.hpp"
#include "runtime/failures.hpp"

namespace gyre::core::cuda {
namespace {

/// A loop that the host drives may never read from the device, so the host looks for failures this often.
constexpr int kLaunchesBetweenLooks = 1024;
/// For a loop with tapes whose count is not in the plan.
constexpr int64_t kAssumedTrips = 1024;

class CudaSession final : public Session {
 public:
  explicit CudaSession(const CudaExecutable& executable)
      : executable_(executable),
        translation_(executable.translation),
        plan_(translation_.plan),
        gpu_(executable.backend.gpu),
        arena_(gpu_, plan_.arenaBytes),
        scratch_(gpu_, translation_.scratchBytes),
        memos_(gpu_, translation_.memos.size() * sizeof(Memo)),
        fetchedWords_(plan_.mostWords()),
        slotTable_(gpu_, plan_.slots.size() * sizeof(Pointer)),
        words_(gpu_, fetchedWords_.size() * sizeof(uint32_t)),
        status_(gpu_, plan_, translation_.loops.size()),
        ports_(executable.backend, translation_) {
    if (translation_.tapeKernels)
      tapes_.emplace(gpu_, executable.module, *translation_.tapeKernels, status_, translation_.tapeCount);
  }

  std::byte* input(size_t index) override { return ports_.input(index); }
  void use(const DeviceData& data) override { ports_.use(data); }

  void start(const std::vector<VariableBinding>& variables, const Listeners& listeners) override {
    const Gpu::Turn turn(gpu_);
    isQuiet_ = false;
    listeners_ = &listeners;
    counters_.clear();
    launchesSinceLook_ = 0;
    for (auto& [begin, loop] : loops_) loop.lacksMemory = false;
    ports_.dropOutputs();
    if (places_.status == nullptr) settleIn(variables);
    status_.reset(tapes_ ? tapes_->restart() : TapeStore{});
    forgetKeys();
    ports_.load(places_);
  }

  bool launch(size_t step, int64_t& budget) override {
    return during(step, [&] {
      if (translation_.steps[step]->pauses) return runUntilPause(step, false, budget);
      lookNowAndThen(1);
      if (tapes_) tapes_->makeRoom(translation_.steps[step]->tapeNeed);
      if (const std::optional<int64_t> bucket = bucketFor(step)) enqueue(step, *bucket);
      return true;
    });
  }

  bool runNest(size_t step, bool resumes, int64_t& budget, StepLauncher /*launch*/) override {
    return during(step, [&] { return runUntilPause(step, resumes, budget); });
  }

  std::optional<LoopStop> runLoop(const LoopCount& loop, LoopEntry entry, int64_t& budget) override {
    return during(loop.begin, [&]() -> std::optional<LoopStop> {
      const LoopForm& form = translation_.loops.at(loop.begin);
      const LoopGraph* graph = form.kernel ? nullptr : graphFor(loop.begin, entry);
      if (!form.kernel && graph == nullptr) return {};
      handOver(loop, entry, budget);
      graph != nullptr ? graph->launch() : enqueue(loop.begin, 1);
      if (!form.pauses) {
        budget -= form.guessedTime;
        lookNowAndThen(kLaunchesBetweenLooks / 16);
        return LoopStop{form.end + 1};
      }
      const std::optional<size_t> pause = status_.awaitPause(budget);
      if (tapes_) tapes_->note(status_.latest().store);
      return pause ? stopAt(loop.begin, *pause) : LoopStop{form.end + 1};
    });
  }

  std::span<const uint32_t> nestWords() override {
    const Gpu::Turn turn(gpu_);
    gpu_.download(fetchedWords_.data(), words_.data(), words_.size());
    gpu_.synchronise();
    return fetchedWords_;
  }

  void fetch(Address address, std::byte* target) override {
    const Gpu::Turn turn(gpu_);
    gpu_.download(target, places_.at(address), address.bytes);
    gpu_.synchronise();
  }

  bool readFlag(Address address) override { return read<uint8_t>(address) != 0; }

  int32_t readInteger(Address address) override {
    const auto counter = counters_.find(address.slot);
    return counter != counters_.end() ? counter->second : read<int32_t>(address);
  }

  void writeInteger(Address address, int32_t value) override {
    const Gpu::Turn turn(gpu_);
    gpu_.fill(places_.at(address), static_cast<uint32_t>(value), 1);
    if (!translation_.isWritten[address.slot]) counters_[address.slot] = value;
  }

  void swap(uint32_t /*first*/, uint32_t /*second*/) override {
    failInternally("a plan for a GPU swaps buffers");
  }

  void synchronise() override {
    const Gpu::Turn turn(gpu_);
    status_.await();
  }

  void finish() override {
    const Gpu::Turn turn(gpu_);
    ports_.unload(places_, tapes_ ? &*tapes_ : nullptr);
    status_.await();
    isQuiet_ = true;
  }

  void stop() noexcept override {
    if (!isQuiet_) {
      const Gpu::Turn turn(gpu_, std::nothrow);
      gpu_.driver().synchronise(gpu_.stream());
      ports_.dropOutputs();
    }
    ports_.dropInputs();
  }

  const TensorView& output(size_t index) override { return ports_.output(index); }
  DeviceMemoryPtr takeOutput(size_t index) override { return ports_.takeOutput(index); }

  uint64_t peakBytes() const override {
    uint64_t bytes = arena_.size() + scratch_.size() + (tapes_ ? tapes_->bytes() : 0);
    for (const auto& [begin, loop] : blockLoops_) bytes += loop.bytes();
    return bytes;
  }

 private:
  struct Loop {
    bool isWarm = false;
    bool isRefused = false;
    bool lacksMemory = false;  ///< in this run
    std::optional<LoopGraph> graph;
  };

  /// The variables' addresses are known from the first run on.
  void settleIn(const std::vector<VariableBinding>& variables) {
    Places places{
        {}, arena_.data(), slotTable_.data(), words_.data(), scratch_.data(), memos_.data(), status_.data()};
    for (const Slot& slot : plan_.slots) {
      Pointer address = arena_.data() + slot.offset;
      if (slot.kind == Slot::Kind::constant)
        address = executable_.constants.data() + executable_.constantOffsets[places.slots.size()];
      places.slots.push_back(slot.kind == Slot::Kind::variable ? pointerTo(variables[slot.variable].data)
                                                               : address);
    }
    if (!plan_.units.empty()) gpu_.upload(slotTable_.data(), places.slots.data(), slotTable_.size());
    for (const auto& [begin, form] : translation_.loops) {
      if (form.kernel) blockLoops_.try_emplace(begin, gpu_, translation_, begin, places, status_);
    }
    places_ = std::move(places);
  }

  /// Takes a turn, and puts the step's op before the errors of `action`.
  template <class Action>
  std::invoke_result_t<Action> during(size_t step, const Action& action) {
    const Gpu::Turn turn(gpu_);
    try {
      return action();
    } catch (const RecordedError&) {
      throw;
    } catch (Error& error) {
      if (error.code() == ErrorCode::device) gpu_.checkNotLost();
      nameOp(plan_.steps[step], error);
      throw;
    }
  }

  /// What the host knows is not read back.
  template <class T>
  T read(Address address) {
    const Slot& slot = plan_.slots[address.slot];
    const std::byte* known = slot.data ? slot.data->data() : nullptr;
    if (known == nullptr && !translation_.isWritten[address.slot]) known = ports_.hostCopyOf(address.slot);
    if (known == nullptr) {
      const Gpu::Turn turn(gpu_);
      return status_.read<T>(places_.at(address));
    }
    T value;
    std::memcpy(&value, known + address.offset, sizeof value);
    return value;
  }

  void lookNowAndThen(int launches) {
    launchesSinceLook_ += launches;
    if (launchesSinceLook_ < kLaunchesBetweenLooks) return;
    launchesSinceLook_ = 0;
    status_.await();
  }

  void forgetKeys() {
    gpu_.fill(memos_.data(), 0, memos_.size() / 4);
    hostHasRunSteps_ = false;
  }

  /// Nothing if no lane is live. It waits for the device only if there is a choice.
  std::optional<int64_t> bucketFor(size_t step) {
    const std::vector<int64_t>& buckets = translation_.steps[step]->buckets;
    if (buckets.size() == 1) return buckets[0];
    const int32_t lanes = readInteger(*std::get<Task>(plan_.steps[step].action).lanes);
    if (lanes <= 0) return {};
    return *std::lower_bound(buckets.begin(), buckets.end() - 1, lanes);
  }

  /// For a step, or a loop that is one kernel.
  void enqueue(size_t step, int64_t bucket) {
    if (!translation_.steps[step]) return blockLoops_.at(step).launch(executable_.module);
    hostHasRunSteps_ = true;
    const auto launcher = [&](const Launch& launch) {
      gpu_.launch(executable_.module[launch.kernel], launch.blocks, launch.arguments.data());
    };
    const Host host{executable_.backend, status_, *listeners_};
    translation_.enqueue(step, bucket, places_, status_.numberLaunch(step), launcher, &host);
  }

  /// False if it paused.
  bool runUntilPause(size_t step, bool resumes, int64_t& budget) {
    status_.allowTime(budget, resumes ? std::optional(step) : std::nullopt);
    enqueue(step, translation_.steps[step]->buckets[0]);
    return !status_.awaitPause(budget);
  }

  /// A loop with a library's steps leaves its first trip to the executor, so that the library has loaded its
  /// kernels before a capture.
  const LoopGraph* graphFor(size_t begin, LoopEntry entry) {
    const LoopForm& form = translation_.loops.at(begin);
    Loop& loop = loops_[begin];
    loop.isWarm |= !form.usesLibrary || entry == LoopEntry::tripIsDue;
    if (loop.graph) return &*loop.graph;
    if (!executable_.backend.options.graphs || form.whyNoGraph || !loop.isWarm || loop.isRefused ||
        loop.lacksMemory)
      return nullptr;
    const auto capture = [&](size_t step, int64_t bucket) { enqueue(step, bucket); };
    try {
      return &loop.graph.emplace(executable_.backend, LoopSite{translation_, begin, places_, capture});
    } catch (const Error& error) {
      executable_.backend.options.noteRefusal(begin, error.what());
      // If the cause is more than a refusal to capture, the executor's own launches meet it too.
      (error.code() == ErrorCode::memory ? loop.lacksMemory : loop.isRefused) = true;
      return nullptr;
    }
  }

  /// Tells the device all that it needs to take a loop over.
  void handOver(const LoopCount& loop, LoopEntry entry, int64_t budget) {
    const LoopForm& form = translation_.loops.at(loop.begin);
    for (auto inner = translation_.loops.find(loop.begin); inner != translation_.loops.lower_bound(form.end);
         ++inner) {
      const std::optional<Address>& counter = std::get<LoopBegin>(plan_.steps[inner->first].action).counter;
      if (counter) counters_.erase(counter->slot);
    }
    // The executor may have redone that work for other keys.
    if (hostHasRunSteps_) forgetKeys();
    if (tapes_) {
      const auto& begin = std::get<LoopBegin>(plan_.steps[loop.begin].action);
      const std::optional<int32_t> limit =
          entry == LoopEntry::fresh ? knownLimitOf(plan_, begin) : std::nullopt;
      tapes_->makeRoomForLoop(form.tapeNeed, limit ? std::max(*limit, 1) : kAssumedTrips);
    }
    if (entry == LoopEntry::tripIsDue) status_.setLoop(form.number, {loop.trips, loop.limit});
    const std::optional<size_t> resumed = entry == LoopEntry::paused ? pausedAt_ : loop.begin;
    status_.allowTime(budget, entry == LoopEntry::fresh ? std::nullopt : resumed);
  }

  /// The executor goes on from within a graph by itself. A kernel is launched again, and finds its own way
  /// back.
  LoopStop stopAt(size_t begin, size_t pause) {
    pausedAt_ = pause;
    LoopStop stop{pause, true};
    for (auto loop = translation_.loops.find(begin); loop != translation_.loops.upper_bound(pause); ++loop) {
      const auto& [step, form] = *loop;
      if (form.end < pause) continue;
      const LoopRecord record = status_.loop(form.number);
      stop.underWay.push_back({step, record.trips, record.limit});
      if (form.kernel) return {step, true, std::move(stop.underWay)};
      if (step == pause) return {step + 1, false, std::move(stop.underWay)};
    }
    return stop;
  }

  const CudaExecutable& executable_;
  const Translation& translation_;
  const Plan& plan_;
  Gpu& gpu_;
  DeviceBuffer arena_, scratch_, memos_;
  std::vector<uint32_t> fetchedWords_;
  DeviceBuffer slotTable_, words_;
  StatusRecord status_;
  std::optional<TapeMemory> tapes_;
  Ports ports_;
  Places places_;
  std::map<size_t, BlockLoop> blockLoops_;
  std::map<size_t, Loop> loops_;
  const Listeners* listeners_ = nullptr;

  std::map<uint32_t, int32_t> counters_;  ///< by slot, of the loops that the host is counting
  size_t pausedAt_ = 0;
  int launchesSinceLook_ = 0;
  bool hostHasRunSteps_ = false;
  bool isQuiet_ = true;  ///< nothing of a run is queued
};

}  // namespace

std::unique_ptr<Session> CudaExecutable::newSession() const {
  const Gpu::Turn turn(backend.gpu);
  return std::make_unique<CudaSession>(*this);
}

}  // namespace gyre::core::cuda
