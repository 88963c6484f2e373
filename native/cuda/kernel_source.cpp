#include "cuda/kernel_source.hpp"

#include "cuda/expressions.hpp"
#include "cuda/step.hpp"
#include "kernels/inline_functions.hpp"

namespace gyre::core::cuda {
namespace {

struct Axis {
  int64_t size;
  std::vector<int64_t> strides;  ///< of the inputs, then of the outputs
};

/// Whether stepping `outer` is the same, for every operand, as running through `inner`.
bool continues(const Axis& outer, const Axis& inner) {
  for (size_t operand = 0; operand < inner.strides.size(); ++operand) {
    if (outer.strides[operand] != inner.strides[operand] * inner.size) return false;
  }
  return true;
}

std::string accumulatorFor(const KernelOutput& output) {
  const char* type = typeName(output.dtype);
  if (output.reduction == Reduction::sum) return text("Sum<", type, ">");
  if (output.reduction == Reduction::product) return text("Fold<", type, ", Product>");
  return text("Fold<", type, ", Extreme<", output.reduction == Reduction::maximum ? "true" : "false", ">>");
}

class KernelWriter {
 public:
  KernelWriter(const Kernel& kernel, const Task& task)
      : kernel_(kernel),
        task_(task),
        inputs_(kernel.inputs.size()),
        offsets_(inputs_ + kernel.outputs.size()) {
    for (const KernelOutput& output : kernel.outputs)
      result_.reducingOutputs += output.reduction != Reduction::none;
    for (int axis = 0; axis < static_cast<int>(kernel.shape.size()); ++axis) addAxis(axis);
    chooseRun();
  }

  KernelSource write() {
    if (result_.reducingOutputs != 0) {
      writeReduction();
    } else {
      writeElementwise();
    }
    result_.pointers = std::max<size_t>(offsets_.size() + result_.reducingOutputs, 1);
    if (result_.numbers.empty()) result_.numbers.push_back(0);
    result_.parameterType = text("KernelArguments<", result_.pointers, ", ", result_.numbers.size(), ">");
    return std::move(result_);
  }

 private:
  void addAxis(int index) {
    const auto place = static_cast<size_t>(index);
    Axis axis{kernel_.shape[place], {}};
    for (const KernelInput& input : kernel_.inputs) axis.strides.push_back(input.strides[place]);
    for (const KernelOutput& output : kernel_.outputs) axis.strides.push_back(output.strides[place]);
    const bool outer = result_.reducingOutputs == 0 || index < kernel_.reducedBegin;
    const bool reduced = !outer && index < kernel_.reducedEnd;
    (outer ? result_.outer : reduced ? result_.reduced : result_.inner) *= axis.size;
    if (axis.size == 1) return;
    std::vector<Axis>& axes = reduced ? reducedAxes_ : keptAxes_;
    if (!axes.empty() && continues(axes.back(), axis)) {
      axis.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(std::move(axis));
  }

  template <class... Pieces>
  void line(const Pieces&... pieces) {
    result_.body += text(std::string(2 * depth_, ' '), pieces..., "\n");
  }
  void open(const std::string& head) {
    line(head, " {");
    ++depth_;
  }
  void close() {
    --depth_;
    line("}");
  }

  /// Negative strides wrap, and so does the sum that they are part of.
  std::string number(int64_t value) {
    result_.numbers.push_back(static_cast<uint32_t>(value));
    return text("a.numbers[", result_.numbers.size() - 1, "]");
  }

  /// Splits a flat index into coordinates along `axes`, and adds them to every operand's offset.
  void locate(const std::vector<Axis>& axes, const char* index, const char* name) {
    if (axes.empty()) return;
    line("unsigned ", name, "0 = ", index, ";");
    for (size_t axis = axes.size(); axis-- > 0;) {
      if (axis != 0)
        line("const unsigned ", name, axis, " = peel(", name, "0, ", number(axes[axis].size), ");");
      for (size_t operand = 0; operand < offsets_.size(); ++operand) {
        const int64_t stride = axes[axis].strides[operand];
        if (stride == 0) continue;
        if (!offsets_[operand].empty()) offsets_[operand] += " + ";
        offsets_[operand] += text(name, axis, stride == 1 ? "" : " * " + number(stride));
      }
    }
  }

  DType dtypeOf(size_t operand) const {
    return operand < inputs_ ? kernel_.inputs[operand].dtype : kernel_.outputs[operand - inputs_].dtype;
  }
  uint64_t offsetOf(size_t operand) const {
    return (operand < inputs_ ? task_.inputs[operand] : task_.outputs[operand - inputs_]).offset;
  }

  /// Whether an operand's runs are packed and aligned.
  bool suitsRuns(size_t operand, const Axis& last, int64_t run) const {
    const auto keepsAlignment = [&](const Axis& axis) {
      return &axis == &last || axis.strides[operand] % run == 0;
    };
    return last.strides[operand] == 1 &&
           offsetOf(operand) %
                   static_cast<uint64_t>(std::min<int64_t>(run * bytesOf(dtypeOf(operand)), kWidestAccess)) ==
               0 &&
           std::ranges::all_of(keptAxes_, keepsAlignment) &&
           std::ranges::all_of(reducedAxes_, keepsAlignment);
  }

  /// With little data more threads gain more than wide accesses do, and a long formula does not wait for
  /// memory.
  void chooseRun() {
    constexpr int64_t kFewestElements = 1 << 16;
    constexpr size_t kMostInstructions = 300, kMostOperands = 12;
    const bool reduces = result_.reducingOutputs != 0;
    std::vector<Axis>& axes = reduces ? reducedAxes_ : keptAxes_;
    if (kernel_.isLoop || axes.empty() || result_.inner != 1 ||
        result_.outer * result_.reduced < kFewestElements || kernel_.code.size() > kMostInstructions ||
        offsets_.size() > kMostOperands)
      return;
    Axis& last = axes.back();
    int64_t run = 1;
    for (size_t operand = 0; operand < offsets_.size(); ++operand) {
      if (last.strides[operand] == 1)
        run = std::max<int64_t>(run, kWidestAccess / std::max<int64_t>(bytesOf(dtypeOf(operand)), 4));
    }
    // Only a single axis of elementwise work may end within a run.
    if (run == 1 || (last.size % run != 0 && (reduces || axes.size() > 1))) return;
    for (size_t operand = 0; operand < offsets_.size(); ++operand)
      inRuns_.push_back(suitsRuns(operand, last, run));
    result_.run = run;
    withinRun_ = last.strides;
    last.size = divideUp(last.size, run);
    for (int64_t& stride : last.strides) stride *= run;
  }

  bool isInRuns(size_t operand) const { return result_.run > 1 && inRuns_[operand]; }

  std::string memoryType(size_t operand) const {
    const DType dtype = dtypeOf(operand);
    if (isComplex(dtype) && offsetOf(operand) % byteSize(dtype) == 0)
      return text("Pair<", typeName(realOf(dtype)), ">");
    return typeName(dtype);
  }

  /// The first of its run, or else number `e`.
  std::string element(size_t operand, bool isFirst = true) {
    std::string offset = offsets_[operand].empty() ? "0" : offsets_[operand];
    if (!isFirst && result_.run > 1 && withinRun_[operand] != 0)
      offset += " + e * " + number(withinRun_[operand]);
    return text("as<", memoryType(operand), ">(a.pointers[", operand, "])[int(", offset, ")]");
  }

  static std::string valueOf(const KernelOutput& output) {
    const Element& value = output.value;
    return value.isComplex() ? text("{", registerName(value.re), ", ", registerName(value.im), "}")
                             : registerName(value.re);
  }

  void load() {
    for (size_t input = 0; input < inputs_; ++input)
      line("auto x", input, " = ", isInRuns(input) ? text("run", input, ".items[e]") : element(input, false),
           ";");
  }

  /// Computes the elements of a run, of which so many are `present`. Each one's inputs are read before its
  /// outputs are written, since an output may be an input's memory.
  void writeRun(const std::string& present) {
    const auto forEachInRuns = [&](size_t first, size_t end, const auto& write) {
      for (size_t operand = first; operand < end; ++operand) {
        if (isInRuns(operand)) write(operand, text("run", operand));
      }
    };
    forEachInRuns(0, inputs_, [&](size_t input, const std::string& name) {
      line("const auto ", name, " = loadRun<", result_.run, ">(&", element(input), ", ", present, ");");
    });
    forEachInRuns(inputs_, offsets_.size(), [&](size_t output, const std::string& name) {
      line("Run<", memoryType(output), ", ", result_.run, "> ", name, "{};");
    });
    if (result_.run > 1) {
      line("#pragma unroll");
      open(text("for (unsigned e = 0; e < ", result_.run, "; ++e)"));
      line("if (e >= ", present, ") continue;");
    }
    load();
    compute();
    for (size_t output = 0; output < kernel_.outputs.size(); ++output) {
      const size_t operand = inputs_ + output;
      const std::string value = valueOf(kernel_.outputs[output]);
      if (kernel_.outputs[output].reduction != Reduction::none) {
        line("total", output, ".add(", value, ");");
      } else {
        line(isInRuns(operand) ? text("run", operand, ".items[e]") : element(operand, false), " = ", value,
             ";");
      }
    }
    if (result_.run > 1) close();
    forEachInRuns(inputs_, offsets_.size(), [&](size_t output, const std::string& name) {
      line("storeRun(&", element(output), ", ", present, ", ", name, ");");
    });
  }

  void compute() {
    Register index = 0;
    for (const Instruction& instruction : kernel_.code) {
      line("const ", typeName(instruction.type), " ", registerName(index++), " = ",
           expressionFor(kernel_, instruction), ";");
    }
  }

  void writeElementwise() {
    line("const unsigned count = liveItems(a.header.extent);");
    const std::string runs =
        result_.run == 1 ? "count" : text("(count + ", result_.run - 1, ") / ", result_.run);
    open(text("for (unsigned item = firstItem(); item < ", runs, "; item += itemStep())"));
    locate(keptAxes_, "item", "i");
    if (kernel_.isLoop) {
      writeTrips();
    } else {
      writeRun(keptAxes_.size() == 1 ? text("count - item * ", result_.run) : text(result_.run));
    }
    close();
  }

  void writeTrips() {
    const std::vector<KernelOutput>& outputs = kernel_.outputs;
    load();
    line("if (!x0) continue;");
    open("do");
    open("for (int trips = stretchFor(a.header.reporter, 64); x0 && trips != 0; --trips)");
    compute();
    for (size_t output = 0; output < outputs.size(); ++output)
      line("x", output, " = ", valueOf(outputs[output]), ";");
    close();
    close();
    line("while (x0 && !pausesNow(a.header.reporter));");
    for (size_t output = 0; output < outputs.size(); ++output)
      line(element(inputs_ + output), " = x", output, ";");
  }

  void writeReduction() {
    const std::vector<KernelOutput>& outputs = kernel_.outputs;
    open("GYRE_FOR_EACH_BLOCK(block, a.header.team.blocks)");
    line("const Team team(a.header.team, block);");
    locate(keptAxes_, "team.output", "i");
    for (size_t output = 0; output < outputs.size(); ++output) {
      if (outputs[output].reduction != Reduction::none)
        line("auto total", output, " = ", accumulatorFor(outputs[output]), "::identity();");
    }
    open("for (unsigned term = team.first(); term < team.terms(); term += team.step())");
    locate(reducedAxes_, "term", "j");
    writeRun(text(result_.run));
    close();

    size_t partials = offsets_.size();
    for (size_t output = 0; output < outputs.size(); ++output) {
      if (outputs[output].reduction == Reduction::none) continue;
      open(text("if (team.combine(total", output, ", a.pointers[", partials++, "]))"));
      line("const auto result = total", output, ".result();");
      line(element(inputs_ + output),
           isComplex(outputs[output].dtype) ? " = {result.re, result.im};" : " = result;");
      close();
    }
    close();
  }

  const Kernel& kernel_;
  const Task& task_;
  size_t inputs_;
  std::vector<std::string> offsets_;
  std::vector<Axis> keptAxes_, reducedAxes_;
  // For each operand, if a run is more than one element.
  std::vector<bool> inRuns_;
  std::vector<int64_t> withinRun_;  ///< its stride
  size_t depth_ = 1;
  KernelSource result_;
};

}  // namespace

KernelSource writeKernel(const Kernel& kernel, const Task& task) {
  return KernelWriter(inlineFunctions(kernel), task).write();
}

}  // namespace gyre::core::cuda
