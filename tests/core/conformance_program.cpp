// Records a case's program, as a binding would.
#include <map>
#include <stdexcept>

#include "binding/constructs.hpp"
#include "conformance_cases.hpp"
#include "ops/table.hpp"

namespace gyre::conformance {
namespace {

using core::Attr;
using core::Parameter;
using core::Value;
using core::Values;

Values joined(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

const Parameter& parameterAt(const core::Composite& op, size_t index) {
  for (size_t earlier = 0; earlier < std::min(index, op.parameters.size()); ++earlier) {
    if (op.parameters[earlier].typing == Parameter::Typing::rest) return op.parameters[earlier];
  }
  return op.parameters.at(index);
}

/// Every tree of tensors is held as the list of its leaves.
class Tracer {
 public:
  Tracer(core::Builder& builder, const Values& inputs) : builder_(builder), inputs_(inputs) {}

  Values leaves(const Json& node) {
    if (node.kind == Json::Kind::number) return {builder_.number(node.number)};
    if (node.has("re")) return {builder_.number({node["re"].number, node["im"].number})};
    if (node.has("input")) return {inputs_.at(static_cast<size_t>(node["input"].number))};
    if (node.has("ref")) return {names_.at(node["ref"].text)};
    if (node.has("item")) return {leaves(node["of"]).at(static_cast<size_t>(node["item"].number))};
    if (node.has("op")) return call(node["op"].text, node["args"].items, node["options"]);
    Values all;
    for (const Json& item : node.items) all = joined(all, leaves(item));
    return all;
  }

 private:
  void bind(const Json& params, Values::const_iterator& next) {
    if (params.kind == Json::Kind::text) names_[params.text] = *next++;
    for (const Json& param : params.items) bind(param, next);
  }

  Values invoke(const Json& callback, const Values& args) {
    const auto outer = names_;
    auto next = args.begin();
    bind(callback["params"], next);
    Values results = leaves(callback["body"]);
    names_ = outer;
    return results;
  }

  Values call(const std::string& op, const std::vector<Json>& args, const Json& options) {
    if (op == "forLoop") {
      const Value count = leaves(args[0])[0];
      return builder_.end(invoke(args[1], builder_.beginFor(count, leaves(args[2]))));
    }
    if (op == "whileLoop") {
      const Values state = builder_.next(invoke(args[0], builder_.beginWhile(leaves(args[2]))));
      return builder_.end(invoke(args[1], state));
    }
    if (op == "scan") {
      const Values init = leaves(args[1]);
      const Values params =
          builder_.beginScan(init, leaves(args[2]), {.reverse = options["reverse"].number != 0});
      return builder_.end(invoke(args[0], params));
    }
    if (op == "cond") {
      builder_.beginCond(leaves(args[0])[0]);
      builder_.next(invoke(args[1], {}));
      return builder_.end(invoke(args[2], {}));
    }
    if (op == "switchCase") {
      const Value index = leaves(args[0])[0];
      const std::vector<Json>& branches = args[1].items;
      Values outputs;
      for (size_t branch = 0; branch < branches.size(); ++branch) {
        beginCase(builder_, index, branches.size(), branch);
        outputs = endCase(builder_, branches.size(), branch, invoke(branches[branch], {}));
      }
      return outputs;
    }
    return apply(op, args, options);
  }

  Values apply(const std::string& op, const std::vector<Json>& args, const Json& options) {
    const core::Composite* composite = core::findComposite(op);
    if (composite == nullptr) throw std::runtime_error("there is no op " + op);
    Values operands, arrays;
    core::Attrs attrs;
    for (size_t index = 0; index < args.size(); ++index) {
      const Parameter& parameter = parameterAt(*composite, index);
      if (parameter.kind == Parameter::Kind::operand && args[index].kind == Json::Kind::list) {
        operands.push_back(builder_.apply("stack", leaves(args[index])));
      } else if (parameter.isOperand()) {
        operands = joined(operands, leaves(args[index]));
      } else if (parameter.typing == Parameter::Typing::index) {
        attrs.setText(parameter.name, indexText(args[index], arrays));
      } else if (args[index].kind != Json::Kind::null) {
        set(attrs, parameter.name, args[index]);
      }
    }
    for (const std::string& key : options.keys) set(attrs, key, options[key]);
    return builder_.applyAll(op, joined(operands, arrays), attrs);
  }

  std::string indexText(const Json& node, Values& arrays) {
    if (node.kind == Json::Kind::text) return node.text;
    if (node.kind == Json::Kind::null) return "None";
    if (node.kind != Json::Kind::list) {
      arrays.push_back(leaves(node)[0]);
      return "?";
    }
    std::string text;
    for (const Json& item : node.items) text += (text.empty() ? "" : ", ") + indexText(item, arrays);
    return text;
  }

  /// A list that begins with a text is a window and its number.
  void set(core::Attrs& attrs, const std::string& name, const Json& node) {
    const bool isWindow =
        node.kind == Json::Kind::list && node.items.size() == 2 && node.items[0].kind == Json::Kind::text;
    attrs.set(setting(name, isWindow ? node.items[0] : node));
    if (isWindow) attrs.set(setting("windowNumber", node.items[1]));
  }

  Attr setting(const std::string& name, const Json& node) {
    if (node.kind == Json::Kind::text) return {name, Attr::Kind::text, {}, node.text};
    Attr attr{name, node.kind == Json::Kind::list ? Attr::Kind::list : Attr::Kind::scalar};
    appendEntries(node, attr.entries);
    return attr;
  }

  void appendEntries(const Json& node, std::vector<Attr::Entry>& entries) {
    if (node.kind == Json::Kind::list) {
      for (const Json& item : node.items) appendEntries(item, entries);
    } else {
      entries.push_back({node.number, node.kind == Json::Kind::object ? leaves(node)[0] : Value{}});
    }
  }

  core::Builder& builder_;
  const Values& inputs_;
  std::map<std::string, Value> names_;
};

}  // namespace

Recipe Case::recipe() const {
  return [this](core::Builder& builder, const Values& values) {
    return Tracer(builder, values).leaves(program);
  };
}

}  // namespace gyre::conformance
