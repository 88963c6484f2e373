#include "cuda/block_loop.hpp"

#include <cstring>

namespace gyre::core::cuda {
namespace {

const LoopBegin& loopAt(const Translation& translation, size_t begin) {
  return std::get<LoopBegin>(translation.plan.steps[begin].action);
}

/// What each block has to itself when trips are made at once. Its status comes first.
class OwnLayout {
 public:
  OwnLayout(const Translation& translation, size_t begin) {
    const Plan& plan = translation.plan;
    const LoopBegin& loop = loopAt(translation, begin);
    uint64_t scratch = 0;
    for (size_t step = begin; step < loop.end; ++step) {
      if (translation.steps[step]) scratch = std::max(scratch, translation.steps[step]->scratchBytes);
    }
    take(StatusRecord::bytesFor(translation.loops.size()));
    words_ = take(plan.mostWords() * sizeof(uint32_t));
    scratch_ = take(scratch);
    for (uint32_t slot = 0; slot < plan.slots.size(); ++slot) {
      if (isLocalTo(plan.slots[slot], begin, loop)) slots_[slot] = take(plan.slots[slot].bytes);
    }
  }

  uint64_t bytes() const { return bytes_; }

  Places placesAt(Pointer memory, Places places) const {
    places.status = memory;
    places.words = memory + words_;
    places.scratch = memory + scratch_;
    for (const auto& [slot, offset] : slots_) places.slots[slot] = memory + offset;
    return places;
  }

 private:
  uint64_t take(uint64_t bytes) {
    return std::exchange(bytes_,
                         bytes_ + (bytes + Buffer::kAlignment - 1) / Buffer::kAlignment * Buffer::kAlignment);
  }

  uint64_t bytes_ = 0, words_ = 0, scratch_ = 0;
  std::map<uint32_t, uint64_t> slots_;
};

/// The passes after the one that made the loop may have given its trips something else to share.
bool tripsShareOnlyRows(const Translation& translation, size_t begin) {
  const Plan& plan = translation.plan;
  const LoopBegin& loop = loopAt(translation, begin);
  const auto isOwn = [&](const Address& address) { return isLocalTo(plan.slots[address.slot], begin, loop); };
  if (loop.go || (loop.counter && !isOwn(*loop.counter))) return false;
  std::set<uint32_t> filled, read;
  for (size_t step = begin + 1; step < loop.end; ++step) {
    const Step& each = plan.steps[step];
    if (std::holds_alternative<SkipIfSame>(each.action)) return false;
    const auto* task = std::get_if<Task>(&each.action);
    if (task == nullptr) continue;
    if (translation.steps[step] && translation.steps[step]->tapeNeed.entries != 0) return false;
    const auto* scatter = std::get_if<ScatterWork>(&task->work);
    const bool putsRow = scatter != nullptr && scatter->combination == Reduction::none && loop.counter &&
                         task->inputs[1].slot == loop.counter->slot;
    for (size_t input = putsRow ? 1 : 0; input < task->inputs.size(); ++input)
      read.insert(task->inputs[input].slot);
    for (const Address& output : task->outputs) {
      if (isOwn(output)) continue;
      if (!putsRow) return false;
      filled.insert(output.slot);
    }
  }
  return std::ranges::none_of(filled, [&](uint32_t slot) { return read.contains(slot); });
}

/// Goes through a loop's steps, and makes both the kernel's text and its table, so that the two agree.
class BlockWriter {
 public:
  /// `numberLaunch` is as in StatusRecord. The block makes every `blocks`th trip from `block`.
  BlockWriter(const Translation& translation, size_t begin, const Places& places,
              FunctionRef<Word(size_t)> numberLaunch, int64_t block, bool writesText)
      : translation_(translation), places_(places), numberLaunch_(numberLaunch), writesText_(writesText) {
    const size_t end = loopAt(translation, begin).end;
    line("BlockRun run(a);");
    line("for (int next = run.start(); next != 0;) switch (next) {");
    for (size_t step = begin; step <= end; ++step) {
      line("case ", step + 1, ":");
      const auto* loop = std::get_if<LoopBegin>(&translation.plan.steps[step].action);
      if (translation.steps[step]) {
        addLaunches(step);
        if (loop != nullptr) step = loop->end;
      } else if (loop != nullptr) {
        LoopArguments arguments = translation.loopArguments(step, places);
        if (step == begin) {
          arguments.first = block;
          arguments.stride = translation.loops.at(begin).blocks;
        }
        loopEntries_[step] = enter("LoopArguments", arguments);
        steer("enterLoop", step);
      } else {
        addControl(step);
      }
    }
    line("default: next = 0;");
    line("}");
    line("run.finish();");
  }

  std::string source;
  std::vector<std::byte> table;

 private:
  template <class... Pieces>
  void line(const Pieces&... pieces) {
    if (writesText_) source += text("  ", pieces..., "\n");
  }

  /// Gives the expression for them.
  std::string enterBytes(std::string_view type, std::span<const std::byte> arguments) {
    constexpr size_t kAlignment = 16;
    const size_t offset = table.size();
    table.insert(table.end(), arguments.begin(), arguments.end());
    table.resize((table.size() + kAlignment - 1) / kAlignment * kAlignment);
    return writesText_ ? text("run.entry<", type, ">(", offset, ")") : "";
  }
  template <class Arguments>
  std::string enter(std::string_view type, const Arguments& arguments) {
    return enterBytes(type, std::as_bytes(std::span(&arguments, 1)));
  }

  void addLaunches(size_t step) {
    const auto add = [&](const Launch& launch) {
      const ModuleSource::Kernel& kernel = translation_.source.kernels()[launch.kernel];
      const std::string arguments = enterBytes(kernel.parameterType, launch.arguments);
      line("[](const ", kernel.parameterType, "& a) {\n", kernel.body, "  }(", arguments, ");");
      line("__syncthreads();");
    };
    const GpuStep& translated = *translation_.steps[step];
    translation_.enqueue(step, translated.buckets[0], places_, numberLaunch_(step), add, nullptr);
    if (translated.pauses) line("if (run.hasPaused()) { next = 0; continue; }");
  }

  void steer(const char* function, size_t begin) {
    line("next = run.after(run.leads() ? ", function, "(", loopEntries_.at(begin), ") : kLoopEnds, ",
         begin + 2, ", ", loopAt(translation_, begin).end + 2, ");");
    line("continue;");
  }

  void addControl(size_t step) {
    const auto& action = translation_.plan.steps[step].action;
    if (const auto* end = std::get_if<LoopEnd>(&action)) return steer("endTrip", end->begin);
    const auto* jump = std::get_if<Jump>(&action);
    std::string goesOn = "false";
    if (jump == nullptr) {
      goesOn = text("fromLeader(run.leads() && keysDiffer(",
                    enter("MemoArguments", translation_.memoArguments(step, places_)), "))");
    } else if (jump->unless) {
      goesOn = text("fromLeader(run.leads() && *", enter("Pointer", places_.at(*jump->unless)), " != 0)");
    }
    const size_t target = jump != nullptr ? jump->target : std::get<SkipIfSame>(action).target;
    line("if (!", goesOn, ") { next = ", target + 1, "; continue; }");
  }

  const Translation& translation_;
  const Places& places_;
  FunctionRef<Word(size_t)> numberLaunch_;
  bool writesText_;
  std::map<size_t, std::string> loopEntries_;
};

}  // namespace

int64_t blocksForTrips(const Translation& translation, size_t begin) {
  // About as many as a large GPU runs at once.
  constexpr int64_t kMostBlocks = 1024;
  constexpr uint64_t kMostBytes = 1 << 30;
  const int64_t trips = loopAt(translation, begin).independentTrips;
  if (trips == 0 || !tripsShareOnlyRows(translation, begin)) return 1;
  const auto fitting = static_cast<int64_t>(kMostBytes / OwnLayout(translation, begin).bytes());
  return std::clamp<int64_t>(fitting, 1, std::min(trips, kMostBlocks));
}

std::string writeBlockLoop(const Translation& translation, size_t begin) {
  const auto unnumbered = [](size_t /*step*/) { return Word{0}; };
  return BlockWriter(translation, begin, translation.nowhere, unnumbered, 0, true).source;
}

BlockLoop::BlockLoop(Gpu& gpu, const Translation& translation, size_t begin, const Places& places,
                     StatusRecord& status)
    : gpu_(gpu), form_(translation.loops.at(begin)) {
  const auto numberLaunch = [&](size_t step) { return status.numberLaunch(step); };
  const auto tableFor = [&](const Places& own, int64_t block) {
    return BlockWriter(translation, begin, own, numberLaunch, block, false).table;
  };
  std::vector<std::byte> tables = tableFor(places, 0);
  arguments_ = {.status = places.status,
                .tableBytes = std::ssize(tables),
                .recordOffset = static_cast<Long>(StatusRecord::bytesFor(form_.number)),
                .first = begin + 1,
                .last = form_.end + 1};
  if (form_.blocks == 1) {
    tables_ = DeviceBuffer(gpu, tables.size());
  } else {
    // Each table of arguments is followed by one of slots.
    const OwnLayout layout(translation, begin);
    const size_t argumentBytes = tables.size(), slotBytes = places.slots.size() * sizeof(Pointer);
    const size_t tableBytes = DeviceBuffer::aligned(argumentBytes + slotBytes);
    const auto blocks = static_cast<size_t>(form_.blocks);
    tables_ = DeviceBuffer(gpu, blocks * tableBytes);
    ownMemory_ = DeviceBuffer(gpu, blocks * layout.bytes());
    tables.resize(tables_.size());
    for (size_t block = 0; block < blocks; ++block) {
      Places own = layout.placesAt(ownMemory_.data() + block * layout.bytes(), places);
      own.slotTable = tables_.data() + block * tableBytes + argumentBytes;
      std::byte* const table = tables.data() + block * tableBytes;
      std::memcpy(table, tableFor(own, static_cast<int64_t>(block)).data(), argumentBytes);
      std::memcpy(table + argumentBytes, own.slots.data(), slotBytes);
    }
    arguments_.tableBytes = static_cast<Long>(tableBytes);
    arguments_.ownStatuses = ownMemory_.data();
    arguments_.ownBytes = static_cast<Long>(layout.bytes());
  }
  arguments_.tables = tables_.data();
  gpu.upload(tables_.data(), tables.data(), tables.size());
}

void BlockLoop::launch(const Module& module) const {
  gpu_.launch(module[form_.kernel.value()], 1, &arguments_, form_.blocks);
}

}  // namespace gyre::core::cuda
