// Planning of the root region, of views, and of primitives that are steps of their own.
#include "plan/planner.hpp"

#include <algorithm>

#include "analysis/element_loops.hpp"
#include "analysis/traversal.hpp"
#include "analysis/verify.hpp"
#include "base/lists.hpp"
#include "emit/primitive.hpp"
#include "ops/internal.hpp"
#include "plan/compile_choice.hpp"
#include "plan/lone_nests.hpp"

namespace gyre::core {
namespace {

/// Turns a step's jump from a distance into an index.
struct JumpResolver {
  size_t index;

  void operator()(LoopBegin& begin) const { begin.end += index; }
  void operator()(LoopEnd& end) const { end.begin = index - end.begin; }
  void operator()(Jump& jump) const { jump.target += index; }
  void operator()(SkipIfSame& skip) const { skip.target += index; }
  void operator()(Task& /*task*/) const {}
  void operator()(Swap& /*swap*/) const {}
};

void makeJumpsAbsolute(std::vector<Step>& steps) {
  for (size_t index = 0; index < steps.size(); ++index) std::visit(JumpResolver{index}, steps[index].action);
}

void classifyVariables(Plan& plan) {
  for (const Step& step : plan.steps) {
    const auto* task = std::get_if<Task>(&step.action);
    if (task == nullptr) continue;
    for (const Address& output : task->outputs) {
      if (plan.slots[output.slot].kind != Slot::Kind::variable) continue;
      VariableUse::Kind& kind = plan.variables[plan.slots[output.slot].variable].kind;
      kind = std::max(kind, std::holds_alternative<ScatterWork>(task->work) ? VariableUse::Kind::rows
                                                                            : VariableUse::Kind::whole);
    }
  }
}

bool isTransform(std::string_view op) {
  return std::find(fft::kKindNames.begin(), fft::kKindNames.end(), op) != fft::kKindNames.end();
}

/// A step inside `stft`, say, also goes by the name of its transform.
std::vector<Origin> originsOf(const Node& node, const Work& work) {
  const auto* problem = std::get_if<fft::Problem>(&work);
  if (problem == nullptr || isTransform(node.origin.op)) return {node.origin};
  return {node.origin, {nameOf(problem->kind)}};
}

/// Operand 0 is left out by a check that is also a view, and is the output of a step that works in place.
size_t firstPackedOperand(const Primitive& primitive) {
  return primitive.view != nullptr || primitive.inPlace == InPlace::must ? 1 : 0;
}

}  // namespace

Plan planSteps(const Graph& graph, size_t variables, const PlanOptions& options) {
  // Each attempt gives up one level of the loops that cannot run alone, so there are few.
  for (std::unordered_set<RegionId> unfitLoops;;) {
    const size_t known = unfitLoops.size();
    Plan plan = Planner(graph, options, unfitLoops).run(variables);
    if (unfitLoops.size() == known) return plan;
  }
}

Planner::Planner(const Graph& graph, const PlanOptions& options, std::unordered_set<RegionId>& unfitLoops)
    : graph_(graph),
      options_(options),
      unfitLoops_(unfitLoops),
      live_(Liveness::ofRegion(graph, kRoot)),
      storage_(graph, plan_.slots) {
  verify(graph, live_, Stage::finished);
  if (const std::optional<int64_t> largest = largestLoneStep()) {
    compiledRegions_ = chooseLoneNests(graph, live_, *largest, unfitLoops);
  } else if (options.target) {
    compiledRegions_ = chooseCompiledRegions(graph, live_, *options.target);
  }
  compiles_ = compiledRegions_.contains(kRoot);
  for (const NodeId id : live_.nodes()) {
    const Node& node = graph.nodes[id];
    if (node.kind() != OpKind::primitive || primitiveOf(node).step == nullptr) continue;
    if (targetOf(node.parent) != nullptr && traversalOf(graph, node)) continue;
    for (const Value operand : part(node.operands, firstPackedOperand(primitiveOf(node))))
      wantedPacked_.insert(operand);
  }
}

bool Planner::isCompiled(RegionId region) const {
  while (region != kRoot && !compiledRegions_.contains(region)) region = graph_.owner(region)->parent;
  return compiledRegions_.contains(region);
}

const code::Target* Planner::targetOf(RegionId region) const {
  if (!options_.target) return nullptr;
  if (isCompiled(region)) return &*options_.target;
  while (region != kRoot && graph_.owner(region)->kind() != OpKind::loop)
    region = graph_.owner(region)->parent;
  return region != kRoot && options_.wideTarget ? &*options_.wideTarget : nullptr;
}

Plan Planner::run(size_t variables) {
  const Region& root = graph_.root();
  const std::vector<Item> items = enter(kRoot, root.results);
  const size_t inputs = root.params.size() - variables;
  const size_t outputs = root.results.size() - variables;
  for (size_t index = 0; index < root.params.size(); ++index) {
    const Type& type = graph_.type(root.params[index]);
    const Location location =
        index < inputs ? storage_.allocate(type) : storage_.addVariable(type, index - inputs);
    storage_.place(root.params[index], location);
    if (index < inputs) {
      plan_.inputs.push_back({type, location.address(), {}});
    } else {
      plan_.variables.push_back({VariableUse::Kind::read, location.slot});
      preferSlot(root.results[outputs + index - inputs], kRoot, location.slot);
    }
  }
  planItems(items);

  for (const Value output : part(root.results, 0, outputs)) {
    Location location = storage_.locate(output);
    if (!location.isPacked() || storage_.slot(location.slot).kind == Slot::Kind::variable) {
      const Location source = std::exchange(location, storage_.allocate(location.type));
      copy(source, location);
      storage_.name(location.slot, output);
    }
    plan_.outputs.push_back({location.type, location.address(), {}});
  }
  std::vector<Move> moves;
  for (size_t index = 0; index < variables; ++index) {
    moves.push_back({plan_.variables[index].slot, storage_.locate(root.results[outputs + index])});
  }
  moveAll(std::move(moves));

  makeJumpsAbsolute(plan_.steps);
  classifyVariables(plan_);
  return std::move(plan_);
}

std::vector<Item> Planner::enter(RegionId region, const Values& results) {
  std::vector<Item> items;
  if (const code::Target* target = targetOf(region)) {
    const RoutineFusion fusion(graph_, live_, region, *target);
    items = schedule(graph_, live_, region, fusion);
    for (Item& item : items) item.unrolling = fusion.unrolling();
  } else {
    items = schedule(graph_, live_, region, KernelFusion(graph_, options_.fuse));
  }
  for (const Item& item : items) {
    storage_.hold(item.uses);
    storage_.hold(item.evidence);
  }
  storage_.hold(results);
  return items;
}

void Planner::planItems(const std::vector<Item>& items) {
  for (const Item& item : items) planItem(item);
}

void Planner::planItem(const Item& item) {
  for (const Value value : item.evidence) {
    const Location& location = storage_.locate(value);
    evidence_.push_back({value.id, location.address(), location.layout.strides[0]});
  }
  try {
    planNodes(item);
  } catch (Error& error) {
    error.locateAt(item.nodes[0]->origin.line);
    throw;
  }
  evidence_.clear();
  storage_.release(item.evidence);
}

void Planner::planNodes(const Item& item) {
  const Node& node = *item.nodes[0];
  switch (node.loweredKind()) {
    case LoweredKind::primitive:
      return planPrimitives(item);
    case LoweredKind::loop:
      if (options_.fuse && !isCompiled(node.regions[0]) && isScalarLoop(graph_, live_, {graph_, node}))
        return planElementLoop(item);
      return planLoop(item);
    case LoweredKind::elementLoop:
      return options_.target ? planLaneRoutine(item) : planElementLoop(item);
    case LoweredKind::cond:
      return planCond(item);
    case LoweredKind::memo:
      return planMemo(item);
    case LoweredKind::map:
      failInternally("a vmap was left for the planner");
  }
}

void Planner::planPrimitives(const Item& item) {
  if (item.isGroup && item.unrolling) return planRoutine(item);
  switch (primitiveOf(*item.nodes[0]).form()) {
    case Form::element:
    case Form::reduction:
      return planKernel(item);
    case Form::view:
      return planView(item);
    case Form::assembly:
      return planAssembly(item);
    case Form::step:
      return planTask(item);
    case Form::marker:
      failInternally("a marker was left for the planner");
  }
}

void Planner::preferSlot(Value value, RegionId region, uint32_t slot) {
  if (graph_.info(value).region == region) storage_.prefer(value, slot);
}

void Planner::addStep(decltype(Step::action) action, std::vector<Origin> origins, int64_t elements) {
  std::vector<const char*> ops;
  for (const Origin& origin : origins) {
    if (std::find(ops.begin(), ops.end(), std::string_view(origin.op)) == ops.end()) ops.push_back(origin.op);
  }
  auto* task = std::get_if<Task>(&action);
  if (task != nullptr) task->evidence.insert(task->evidence.end(), evidence_.begin(), evidence_.end());
  // Widening or padding an operand is not a transform, and a profile must not count it as one.
  if (task != nullptr && !std::holds_alternative<fft::Problem>(task->work)) {
    std::erase_if(ops, isTransform);
    if (ops.empty()) ops.push_back("copy");
  }
  if (task != nullptr && !std::holds_alternative<ScatterWork>(task->work)) {
    for (const Address& output : task->outputs) rewrittenSlots_.insert(output.slot);
  }
  block_->push_back({std::move(action), std::move(ops), elements, loopDepth_});
  block_->back().origins = std::move(origins);
}

std::optional<Address> Planner::lanesOf(const Node& node) {
  if (!node.lanes) return {};
  return storage_.locate(node.lanes).address();
}

Location Planner::allocateFor(Value value) {
  const std::optional<uint32_t> slot = storage_.preferredSlot(value);
  return slot ? Location::packed(graph_.type(value), *slot) : storage_.allocate(graph_.type(value));
}

Location Planner::packed(const Location& location, std::optional<Address> lanes) {
  if (location.isPacked()) return location;
  Location target = storage_.allocate(location.type);
  copy(location, target, lanes);
  return target;
}

void Planner::planView(const Item& item) {
  const Node& node = *item.nodes[0];
  const Primitive& primitive = primitiveOf(node);
  const Signature signature = signatureOf(graph_, node);
  if (primitive.step != nullptr) {
    Task check{primitive.step(signature), {}, {}, lanesOf(node)};
    check.suspect = suspectOf(graph_, node);
    std::vector<Location> inputs;
    for (const Value operand : part(node.operands, 1))
      check.inputs.push_back(inputs.emplace_back(packed(storage_.locate(operand))).address());
    if (inlinesSteps()) replaceByRoutine(check, inputs, {}, signature.operands[1].elements());
    addStep(std::move(check), {node.origin}, signature.operands[1].elements());
  }
  Location operand = storage_.locate(node.operands[0]);
  Layout layout;
  if (!primitive.view(signature, operand.layout, layout)) {
    const bool sameLanes =
        node.lanes && operand.type.rank() > 0 && operand.type.shape[0] == signature.result.shape[0];
    operand = packed(operand, sameLanes ? lanesOf(node) : std::nullopt);
    operand.layout.strides = operand.type.shape.strides();
    primitive.view(signature, operand.layout, layout);
  }
  Location result{signature.result, operand.slot, layout};
  if (wantedPacked_.contains(node.outputs[0])) result = packed(result, lanesOf(node));
  storage_.place(node.outputs[0], result);
  storage_.release(item.uses);
}

void Planner::planAssembly(const Item& item) {
  const Node& node = *item.nodes[0];
  const Signature signature = signatureOf(graph_, node);
  const std::vector<Layout> windows = primitiveOf(node).assemble(signature);
  const Location result = allocateFor(node.outputs[0]);
  int64_t covered = 0;
  for (const Type& operand : signature.operands) covered += operand.elements();
  if (covered < result.type.elements()) fillWithZeros(result, lanesOf(node), node.origin);
  for (size_t index = 0; index < windows.size(); ++index) {
    copy(storage_.locate(node.operands[index]), {signature.operands[index], result.slot, windows[index]},
         lanesOf(node), node.origin);
  }
  storage_.place(node.outputs[0], result);
  storage_.release(item.uses);
}

void Planner::planTask(const Item& item) {
  const Node& node = *item.nodes[0];
  const Primitive& primitive = primitiveOf(node);
  const Signature signature = signatureOf(graph_, node);
  Task task{primitive.step(signature), {}, {}, lanesOf(node)};
  std::vector<Location> operands;
  for (size_t index = 0; index < node.operands.size(); ++index) {
    const Location& location = storage_.locate(node.operands[index]);
    operands.push_back(index < firstPackedOperand(primitive) ? location : packed(location));
  }
  // Preferred slots are looked at while the operands are held, so none of them is an operand's.
  std::vector<std::optional<uint32_t>> slots;
  for (const Value output : node.outputs) {
    const std::optional<uint32_t> preferred = storage_.preferredSlot(output);
    const bool isTaken = std::find(slots.begin(), slots.end(), preferred) != slots.end();
    slots.push_back(isTaken ? std::nullopt : preferred);
  }
  storage_.release(item.uses);

  const auto sharesFirstSlot = [&](const Location& other) { return other.slot == operands[0].slot; };
  const bool inPlace = primitive.inPlace != InPlace::never && storage_.isReusable(operands[0]) &&
                       operands[0].type.bytes() == signature.result.bytes() &&
                       std::none_of(operands.begin() + 1, operands.end(), sharesFirstSlot) &&
                       !(task.lanes && task.lanes->slot == operands[0].slot);
  if (inPlace) slots[0] = operands[0].slot;
  task.mayDestroyInput = !operands.empty() && storage_.isFree(operands[0].slot);
  for (size_t index = 0; index < slots.size(); ++index) {
    const Type& type = graph_.type(node.outputs[index]);
    const std::optional<uint32_t> slot = slots[index];
    const Location result = slot ? Location::packed(type, *slot) : storage_.allocate(type);
    if (index == 0 && primitive.inPlace == InPlace::must && !inPlace) {
      // Without batch axes, a scatter's lanes are those of its indices and not of its target.
      const auto* scatter = std::get_if<ScatterWork>(&task.work);
      copy(operands[0], result,
           scatter != nullptr && !scatter->batch.shape.empty() ? task.lanes : std::nullopt);
      operands[0] = result;
    }
    task.outputs.push_back(result.address());
    storage_.place(node.outputs[index], result);
  }
  for (const Location& operand : operands) task.inputs.push_back(operand.address());
  task.suspect = suspectOf(graph_, node);
  // They follow the bools.
  for (const auto& shown : task.suspect->shown)
    task.evidence.push_back({shown.first, task.inputs[task.evidence.size() + 1]});
  const bool writesRows = primitive.inPlace == InPlace::must || node.outputs.empty();
  int64_t elements = (writesRows ? signature.operands.back() : signature.result).elements();
  if (const auto* check = std::get_if<CheckWork>(&task.work)) elements = check->elements;
  if (const auto* print = std::get_if<PrintWork>(&task.work); print != nullptr && print->emission)
    elements = print->lines;
  std::vector<Origin> origins = originsOf(node, task.work);
  std::vector<Type> results;
  for (const Value output : node.outputs) results.push_back(graph_.type(output));
  if (inlinesSteps() || (compiles_ && std::holds_alternative<ScatterWork>(task.work)))
    replaceByRoutine(task, operands, results, elements);
  addStep(std::move(task), std::move(origins), elements);
}

}  // namespace gyre::core
