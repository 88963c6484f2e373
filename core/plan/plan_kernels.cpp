// Planning of fused kernels, element loops and copies.
#include <algorithm>

#include "analysis/scalar_loops.hpp"
#include "base/lists.hpp"
#include "lower/fold.hpp"
#include "plan/planner.hpp"

namespace gyre::core {
namespace {

/// Smaller values get slots of their own, which leaves a loop's scalars free to be written where they live.
constexpr uint64_t kSmallestReused = 64;

}  // namespace

/// Writes one kernel, and the task that runs it.
class Planner::KernelPlanner {
 public:
  KernelPlanner(Planner& planner, const Shape& domain, std::optional<Address> lanes)
      : planner_(planner), domain_(domain), builder_(kernel_) {
    kernel_.shape = domain.sizes();
    task_.lanes = lanes;
  }

  KernelBuilder& builder() { return builder_; }
  Kernel& kernel() { return kernel_; }
  Task& task() { return task_; }

  Element load(const Location& location) {
    if (const auto number = planner_.storage_.uniformValue(location)) {
      return constantElement(builder_, location.type.dtype, *number);
    }
    inputs_.push_back(location);
    task_.inputs.push_back(location.address());
    return builder_.input(location.type.dtype, location.stridesIn(domain_.rank()));
  }

  /// A stream along a vector (see kernels/streams.hpp).
  Element loadAlong(Location vector, const Walk& walk) {
    const int64_t stride = moveToFirst(vector, walk);
    task_.inputs.push_back(vector.address());
    return builder_.input(vector.type.dtype, {stride});
  }

  void storeAlong(Location vector, const Walk& walk, Element element) {
    if (walk.adds) {
      const Element old = loadAlong(vector, walk);
      element = {builder_.op(Opcode::add, old.re, element.re),
                 old.isComplex() ? builder_.op(Opcode::add, old.im, element.im) : kNoRegister};
    }
    kernel_.outputs.push_back({vector.type.dtype, {moveToFirst(vector, walk)}, element});
    task_.outputs.push_back(vector.address());
  }

  void define(Value value, Element element) { elements_[value] = element; }

  Element get(Value value) {
    const auto found = elements_.find(value);
    if (found != elements_.end()) return found->second;
    // A number that is only ever an immediate needs no slot.
    const Tensor* constant = planner_.graph_.constant(value);
    const bool isNumber = constant != nullptr && constant->type().elements() == 1;
    return elements_[value] = isNumber
                                  ? constantElement(builder_, constant->type().dtype, constant->view().at(0))
                                  : load(planner_.storage_.locate(value));
  }

  /// A reduction's value is what it reduces.
  void compute(const Node& node) {
    std::vector<Element> operands;
    for (const Value operand : node.operands) operands.push_back(get(operand));
    const Primitive& primitive = primitiveOf(node);
    define(node.outputs[0], primitive.element == nullptr
                                ? operands[0]
                                : primitive.element(builder_, operands, signatureOf(planner_.graph_, node)));
    name(node.origin);
  }

  void name(const char* op) {
    const auto isSame = [&](const char* known) { return std::string_view(known) == op; };
    if (std::none_of(ops_.begin(), ops_.end(), isSame)) ops_.push_back(op);
  }

  void store(const Location& target, Element element, const ReducedAxes& reduced = {}) {
    std::vector<int64_t> strides = target.stridesIn(std::max(target.type.rank(), domain_.rank()));
    if (reduced.reduction != Reduction::none) {
      Shape kept = domain_;
      std::fill(kept.begin() + reduced.begin, kept.begin() + reduced.end, 1);
      strides = Location::packed({target.type.dtype, kept}, target.slot).stridesIn(domain_.rank());
      kernel_.reducedBegin = reduced.begin;
      kernel_.reducedEnd = reduced.end;
    }
    const DType dtype = target.type.dtype == DType::tape ? DType::int32 : target.type.dtype;
    kernel_.outputs.push_back({dtype, std::move(strides), element, reduced.reduction});
    task_.outputs.push_back(target.address());
  }

  /// Whether an output can go in a slot: each element that the kernel reads there is the one that it then
  /// writes.
  bool canWrite(uint32_t slot, const Type& type, bool reduces) const {
    const auto isIn = [&](const Address& address) { return address.slot == slot; };
    if (!planner_.storage_.isFree(slot) || planner_.storage_.slot(slot).bytes != type.bytes() ||
        std::any_of(task_.outputs.begin(), task_.outputs.end(), isIn) ||
        (task_.lanes && isIn(*task_.lanes))) {
      return false;
    }
    return std::all_of(inputs_.begin(), inputs_.end(), [&](const Location& input) {
      return input.slot != slot ||
             (!reduces && input.type.shape == domain_ && planner_.storage_.fillsSlot(input));
    });
  }

  std::optional<uint32_t> dyingInputFor(const Type& type) const {
    if (type.bytes() < kSmallestReused) return {};
    for (const Location& input : inputs_) {
      if (canWrite(input.slot, type, false)) return input.slot;
    }
    return {};
  }

  void finish() {
    builder_.finish();
    task_.work = std::move(kernel_);
    planner_.addStep(std::move(task_), std::move(ops_), domain_.elements().value());
  }

 private:
  /// Gives the walk's stride.
  static int64_t moveToFirst(Location& vector, const Walk& walk) {
    vector.layout.offset += walk.first * vector.layout.strides[0];
    return walk.step * vector.layout.strides[0];
  }

  Planner& planner_;
  Shape domain_;
  Kernel kernel_;
  KernelBuilder builder_;
  Task task_;
  std::vector<Location> inputs_;
  std::vector<const char*> ops_;
  std::unordered_map<Value, Element> elements_;
};

void Planner::planKernel(const Item& item) {
  KernelPlanner kernel(*this, item.domain, lanesOf(*item.nodes[0]));
  for (const Node* node : item.nodes) kernel.compute(*node);
  storage_.release(item.uses);

  // Outputs that can have their preferred slots choose first.
  Values outputs = item.outputs;
  std::stable_partition(outputs.begin(), outputs.end(),
                        [&](Value value) { return storage_.preferredSlot(value).has_value(); });
  for (const Value output : outputs) {
    const Node& node = *graph_.producer(output);
    const Type& type = graph_.type(output);
    const bool reduces = primitiveOf(node).reduce != nullptr;
    std::optional<uint32_t> slot = storage_.preferredSlot(output);
    if (slot && !kernel.canWrite(*slot, type, reduces)) slot.reset();
    if (!slot && !reduces) slot = kernel.dyingInputFor(type);
    const Location target = slot ? Location::packed(type, *slot) : storage_.allocate(type);
    kernel.store(target, kernel.get(output),
                 reduces ? primitiveOf(node).reduce(signatureOf(graph_, node)) : ReducedAxes{});
    storage_.place(output, target);
  }
  kernel.finish();
}

// A vector is filled where it lies if nothing else needs it, in the loop or after.
void Planner::placeFilledVectors(const Node& loop) {
  const Region& body = graph_.regions[loop.regions[0]];
  for (const size_t entry : live_.neededEntries(loop)) {
    if (graph_.type(body.params[entry]).rank() == 0) continue;
    const Location source = storage_.locate(loop.operands[entry]);
    storage_.release({loop.operands[entry]});
    const bool inPlace = storage_.isReusable(source);
    storage_.hold({loop.operands[entry]});
    const Location home =
        inPlace ? Location::packed(source.type, source.slot) : storage_.allocate(source.type);
    if (!inPlace) copy(source, home);
    storage_.place(body.params[entry], home);
    storage_.place(loop.outputs[entry], home);
  }
}

// One kernel writes the first state, with a flag that says whether to go on and perhaps a counter. The loop
// kernel then works on those in place, which is how it can pause.
void Planner::planElementLoop(const Item& item) {
  const Node& node = *item.nodes[0];
  const Region& body = graph_.regions[node.regions[0]];
  const Shape& domain = graph_.type(node.operands[0]).shape;
  const bool bounded = node.attrs.flag("bounded");
  const bool counts =
      bounded || domain.empty() || live_.needs(body.params[0]) || live_.needs(node.outputs[0]);
  const Location limit = storage_.locate(node.operands[0]);

  KernelPlanner first(*this, domain, lanesOf(node));
  KernelPlanner loop(*this, domain, lanesOf(node));
  first.name(node.origin);
  loop.name(node.origin);
  std::vector<Location> homes;
  const auto addState = [&](const Type& type, Element initial) {
    homes.push_back(storage_.allocate(type));
    first.store(homes.back(), initial);
    return loop.load(homes.back());
  };
  const Register zero = first.builder().constant(DType::int32, 0);
  addState({DType::boolean, domain}, {first.builder().op(Opcode::less, zero, first.load(limit).re)});
  if (counts) {
    loop.define(body.params[0], addState(limit.type, {zero}));
    storage_.place(node.outputs[0], homes.back());
  }
  std::vector<size_t> changing = live_.neededEntries(node);
  std::erase_if(changing, [&](size_t entry) { return graph_.type(body.params[entry]).rank() != 0; });
  const auto fixed = std::stable_partition(changing.begin(), changing.end(), [&](size_t entry) {
    return body.results[entry] != body.params[entry];
  });
  const std::vector<size_t> unchanging(fixed, changing.end());
  changing.erase(fixed, changing.end());
  for (const size_t entry : changing) {
    loop.define(body.params[entry],
                addState(graph_.type(node.outputs[entry]), first.get(node.operands[entry])));
    storage_.place(node.outputs[entry], homes.back());
  }
  for (const size_t entry : unchanging) {
    loop.define(body.params[entry], loop.get(node.operands[entry]));
    storage_.place(node.outputs[entry], storage_.locate(node.operands[entry]));
  }
  first.finish();

  placeFilledVectors(node);

  std::vector<std::pair<const Node*, Walk>> writes;
  for (const NodeId id : body.nodes) {
    if (!live_.needs(id)) continue;
    const Node& inner = graph_.nodes[id];
    const std::optional<Walk> walk = walkOf(graph_, node, inner);
    if (!walk) {
      loop.compute(inner);
    } else if (walk->writes) {
      writes.emplace_back(&inner, *walk);
    } else {
      loop.define(inner.outputs[0], loop.loadAlong(storage_.locate(inner.operands[0]), *walk));
    }
  }
  KernelBuilder& builder = loop.builder();
  const bool onlyCounts =
      graph_.constant(body.results[0]) != nullptr && graph_.constant(body.results[0])->view().at(0) != 0.0;
  std::vector<Element> next{loop.get(body.results[0])};
  if (counts)
    next.push_back({builder.op(Opcode::add, loop.get(body.params[0]).re, builder.constant(DType::int32, 1))});
  if (bounded) {
    const Register due = builder.op(Opcode::less, next[1].re, loop.load(limit).re);
    next[0].re = onlyCounts ? due : builder.op(Opcode::bitAnd, next[0].re, due);
  }
  for (const size_t entry : changing) next.push_back(loop.get(body.results[entry]));
  for (size_t index = 0; index < homes.size(); ++index) loop.store(homes[index], next[index]);
  for (const auto& [write, walk] : writes) {
    loop.storeAlong(storage_.locate(write->operands[0]), walk, loop.get(write->operands[2]));
  }
  loop.kernel().isLoop = true;
  if (domain.empty()) loop.task().trips = homes[1].address();
  if (domain.empty() && bounded && onlyCounts) loop.task().totalTrips = limit.address();
  loop.finish();
  storage_.release(item.uses);
}

void Planner::copy(const Location& source, const Location& target, std::optional<Address> lanes,
                   const char* op) {
  const Type& type = source.type;
  if (type.elements() == 0) return;
  if (source.isPacked() && target.isPacked()) {
    const CopyWork work{lanes ? type.shape[0].value() : 1, type.bytes()};
    return addStep(Task{work, {source.address()}, {target.address()}, lanes}, {op}, type.elements());
  }
  KernelPlanner kernel(*this, type.shape, lanes);
  kernel.name(op);
  kernel.store(target, kernel.load(source));
  kernel.finish();
}

void Planner::fillWithZeros(const Location& target, std::optional<Address> lanes, const char* op) {
  KernelPlanner kernel(*this, target.type.shape, lanes);
  kernel.name(op);
  kernel.store(target, constantElement(kernel.builder(), target.type.dtype, 0));
  kernel.finish();
}

}  // namespace gyre::core
