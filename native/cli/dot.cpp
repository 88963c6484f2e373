#include "cli/dot.hpp"

#include <cmath>

#include "base/error.hpp"
#include "cli/console.hpp"
#include "cli/names.hpp"
#include "graph/variable.hpp"
#include "record/rule_types.hpp"

namespace gyre::cli {
namespace {

using core::Graph;
using core::Node;
using core::text;
using core::Value;

/// Only labels hold text from the file; identifiers are made of numbers.
std::string label(std::initializer_list<std::string> lines) {
  std::string quoted;
  for (const std::string& line : lines) {
    if (line.empty()) continue;
    if (!quoted.empty()) quoted += "\\n";
    for (const char letter : printable(line)) {
      if (letter == '"' || letter == '\\') quoted += '\\';
      quoted += letter;
      if (letter == '&') quoted += "amp;";
    }
  }
  return "label=\"" + quoted + '"';
}

std::string describeSetting(const core::Attr& attr) {
  if (attr.kind == core::Attr::Kind::text) return attr.text;
  std::vector<std::string> entries;
  for (const core::Attr::Entry& entry : attr.entries) {
    entries.push_back(entry.value || std::isnan(entry.number) ? "?" : text(entry.number));
  }
  return attr.kind == core::Attr::Kind::list ? "[" + listOf(entries) + "]" : listOf(entries);
}

std::string settingsOf(const Node& node) {
  std::vector<std::string> settings;
  for (const core::Attr& attr : node.attrs.all()) {
    if (attr.name != "paths") settings.push_back(attr.name + ": " + describeSetting(attr));
  }
  return listOf(settings);
}

std::string titleOf(const Node& node) {
  if (node.data && node.data->type().rank() == 0) return text(node.data->view());
  return node.variable ? text(node.op->name, " ", node.variable->name()) : node.op->name;
}

const char* regionTitle(const Node& node, size_t region) {
  switch (constructKindOf(*node.op)) {
    case core::ConstructKind::cond:
      return region == 0 ? "then" : "else";
    case core::ConstructKind::whileLoop:
      return region == 0 ? "condition" : "body";
    case core::ConstructKind::linearTranspose:
    case core::ConstructKind::customJvp:
    case core::ConstructKind::customVjp:
    case core::ConstructKind::customLinearSolve:
    case core::ConstructKind::customRoot:
      return core::partName(node.kind(), region);
    case core::ConstructKind::map:
    case core::ConstructKind::forLoop:
    case core::ConstructKind::scan:
    case core::ConstructKind::jvp:
      break;
  }
  return "body";
}

class DotPrinter {
 public:
  explicit DotPrinter(const Graph& graph) : graph_(graph) {}

  void printGraph() {
    print("digraph gyre {\n  graph [fontname=Helvetica, labeljust=l, style=rounded, color=gray50];\n");
    print(
        "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"rounded,filled\", fillcolor=white];\n");
    const core::Region& root = graph_.root();
    for (size_t index = 0; index < root.params.size(); ++index) {
      printPort(idOf(root.params[index]), graph_.inputNames[index], root.params[index], "lightblue");
    }
    printNodes(root);
    for (size_t index = 0; index < root.results.size(); ++index) {
      printPort(text("output", index), graph_.outputNames[index], root.results[index], "palegreen");
      connect(root.results[index], text("output", index));
    }
    // An edge inside a box would draw both of its ends into that box.
    print(edges_ + "}\n");
  }

 private:
  std::string idOf(Value value) const {
    const std::optional<core::NodeId> producer = graph_.info(value).producer;
    return producer ? text("node", *producer) : text("value", value.id);
  }

  void line(const std::string& statement) const { print(std::string(2 * depth_, ' ') + statement + "\n"); }

  void connect(Value from, const std::string& to, const char* style = "") {
    edges_ += text("  ", idOf(from), " -> ", to, style, ";\n");
  }

  void printPort(const std::string& id, const std::string& name, Value value, const char* colour) const {
    line(text(id, " [", label({name, text(graph_.type(value))}), ", fillcolor=", colour, "];"));
  }

  void openBox(const std::string& id, const std::string& attributes) {
    line("subgraph cluster_" + id + " {");
    ++depth_;
    line(attributes);
  }

  void closeBox() {
    --depth_;
    line("}");
  }

  void printNodes(const core::Region& region) {
    for (const core::NodeId id : region.nodes) {
      const Node& node = graph_.nodes[id];
      const std::string name = text("node", id);
      for (const Value value : node.attrs.values()) connect(value, name, " [style=dotted]");
      if (node.regions.empty()) {
        const std::string type = node.outputs.size() == 1 ? text(graph_.type(node.outputs[0])) : "";
        line(text(name, " [", label({titleOf(node), settingsOf(node), type}), "];"));
        for (const Value operand : node.operands) connect(operand, name);
      } else {
        printConstruct(node, name);
      }
    }
  }

  /// Operands enter at the top of the box, and results leave at the bottom.
  void printConstruct(const Node& node, const std::string& name) {
    openBox(name, label({node.op->name, settingsOf(node)}) + "; style=\"rounded,filled\"; fillcolor=gray93;");
    line(name + "_start [label=start, shape=invtrapezium, style=filled];");
    line(name + " [label=results, shape=trapezium, style=filled];");
    for (const Value operand : node.operands) connect(operand, name + "_start");
    for (size_t index = 0; index < node.regions.size(); ++index) {
      const core::Region& region = graph_.regions[node.regions[index]];
      openBox(text(name, "_", index), label({regionTitle(node, index)}) + "; fillcolor=white;");
      for (const Value param : region.params) {
        printPort(idOf(param), "", param, "lightyellow");
        edges_ += text("  ", name, "_start -> ", idOf(param), " [style=dashed];\n");
      }
      printNodes(region);
      closeBox();
      for (const Value result : region.results) connect(result, name, " [style=dashed]");
    }
    closeBox();
  }

  const Graph& graph_;
  std::string edges_;
  size_t depth_ = 1;
};

}  // namespace

void printDot(const Graph& graph) { DotPrinter(graph).printGraph(); }

}  // namespace gyre::cli
