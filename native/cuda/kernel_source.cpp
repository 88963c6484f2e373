#include "cuda/kernel_source.hpp"

#include "cuda/expressions.hpp"
#include "cuda/step.hpp"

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

  std::string memoryType(size_t operand) const {
    const bool isInput = operand < inputs_;
    const DType dtype = isInput ? kernel_.inputs[operand].dtype : kernel_.outputs[operand - inputs_].dtype;
    const Address& address = isInput ? task_.inputs[operand] : task_.outputs[operand - inputs_];
    if (isComplex(dtype) && address.offset % byteSize(dtype) == 0)
      return text("Pair<", typeName(realOf(dtype)), ">");
    return typeName(dtype);
  }

  std::string element(size_t operand) const {
    const std::string& offset = offsets_[operand];
    return text("as<", memoryType(operand), ">(a.pointers[", operand, "])[",
                offset.empty() ? "0" : "int(" + offset + ")", "]");
  }

  static std::string valueOf(const KernelOutput& output) {
    const Element& value = output.value;
    return value.isComplex() ? text("{", registerName(value.re), ", ", registerName(value.im), "}")
                             : registerName(value.re);
  }

  /// All inputs are read before anything is written, since an output may be an input's memory.
  void load() {
    for (size_t input = 0; input < inputs_; ++input) line("auto x", input, " = ", element(input), ";");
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
    open("for (unsigned item = firstItem(); item < count; item += itemStep())");
    locate(keptAxes_, "item", "i");
    load();
    if (kernel_.isLoop) {
      writeTrips();
    } else {
      compute();
      for (size_t output = 0; output < kernel_.outputs.size(); ++output) {
        line(element(inputs_ + output), " = ", valueOf(kernel_.outputs[output]), ";");
      }
    }
    close();
  }

  void writeTrips() {
    const std::vector<KernelOutput>& outputs = kernel_.outputs;
    line("if (!x0) continue;");
    open("for (unsigned trips = a.header.trips; x0 && trips != 0; --trips)");
    compute();
    for (size_t output = 0; output < outputs.size(); ++output)
      line("x", output, " = ", valueOf(outputs[output]), ";");
    close();
    for (size_t output = 0; output < outputs.size(); ++output)
      line(element(inputs_ + output), " = x", output, ";");
    line("if (x0) atomicMax(&as<Status>(a.header.status)->paused, Word(1));");
  }

  void writeReduction() {
    const std::vector<KernelOutput>& outputs = kernel_.outputs;
    line("const Team team(a.header.team);");
    locate(keptAxes_, "team.output", "i");
    for (size_t output = 0; output < outputs.size(); ++output) {
      if (outputs[output].reduction != Reduction::none)
        line("auto total", output, " = ", accumulatorFor(outputs[output]), "::identity();");
    }
    open("for (unsigned term = team.first(); term < team.terms(); term += team.step())");
    locate(reducedAxes_, "term", "j");
    load();
    compute();
    for (size_t output = 0; output < outputs.size(); ++output) {
      if (outputs[output].reduction == Reduction::none) {
        line(element(inputs_ + output), " = ", valueOf(outputs[output]), ";");
      } else {
        line("total", output, ".add(", valueOf(outputs[output]), ");");
      }
    }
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
  }

  const Kernel& kernel_;
  const Task& task_;
  size_t inputs_;
  std::vector<std::string> offsets_;
  std::vector<Axis> keptAxes_, reducedAxes_;
  size_t depth_ = 1;
  KernelSource result_;
};

}  // namespace

KernelSource writeKernel(const Kernel& kernel, const Task& task) {
  return KernelWriter(kernel, task).write();
}

}  // namespace gyre::core::cuda
