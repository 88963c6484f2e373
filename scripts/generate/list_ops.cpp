// Prints the core's table of ops as JSON, in the form that table.mjs describes.
#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <utility>

#include "ops/table.hpp"

namespace {

using namespace gyre::core;

const char* titleOf(Topic topic) {
  switch (topic) {
    case Topic::creation:
      return "Creation ops";
    case Topic::arithmetic:
      return "Arithmetic";
    case Topic::functions:
      return "Elementwise functions";
    case Topic::logic:
      return "Logic";
    case Topic::reductions:
      return "Reductions";
    case Topic::shapes:
      return "Shapes";
    case Topic::indexing:
      return "Indexing";
    case Topic::linearAlgebra:
      return "Linear algebra";
    case Topic::random:
      return "Random numbers";
    case Topic::fourier:
      return "Fourier transforms";
    case Topic::signals:
      return "Signals";
    case Topic::undeclared:
      break;
  }
  return "";
}

void printText(const char* text) { std::cout << std::quoted(text); }

/// Prints a key that is not its object's first.
std::ostream& key(const char* name) { return std::cout << ',' << std::quoted(name) << ':'; }

template <class List, class Print>
void printList(const List& list, const Print& print) {
  std::cout << '[';
  const char* separator = "";
  for (const auto& item : list) {
    std::cout << std::exchange(separator, ",");
    print(item);
  }
  std::cout << ']';
}

void printParameter(const Parameter& parameter) {
  constexpr std::array kTypings{"usual", "list", "pairs", "needed"};
  std::cout << R"({"name":)" << std::quoted(parameter.name);
  key("kind") << std::quoted(nameOf(parameter.kind));
  key("use") << std::quoted(nameOf(parameter.use));
  key("typing") << std::quoted(kTypings.at(static_cast<size_t>(parameter.typing)));
  key("description") << std::quoted(parameter.description);
  if (parameter.defaultNumber) key("default") << *parameter.defaultNumber;
  if (parameter.defaultText != nullptr) key("default") << std::quoted(parameter.defaultText);
  key("choices");
  printList(parameter.choices, printText);
  std::cout << '}';
}

void printOp(const Composite* op) {
  const Declaration& declaration = op->declaration;
  std::cout << R"({"name":)" << std::quoted(op->name);
  key("topic") << std::quoted(titleOf(declaration.topic));
  key("description") << std::quoted(declaration.description);
  key("isMethod") << (declaration.topic != Topic::creation && declaration.topic != Topic::random);
  key("needsOptions") << declaration.needsOptions;
  key("takesOptionsEarly") << declaration.takesOptionsEarly;
  if (declaration.loneParameter != nullptr) key("loneParameter") << std::quoted(declaration.loneParameter);
  if (op->givesSeveral()) {
    key("results");
    printList(declaration.results, printText);
  }
  key("parameters");
  printList(op->parameters, printParameter);
  std::cout << "}\n";
}

}  // namespace

int main() {
  std::vector<const Composite*> declared;
  for (const Composite& op : opTable().composites) {
    if (op.declaration.topic != Topic::undeclared) declared.push_back(&op);
  }
  std::stable_sort(declared.begin(), declared.end(), [](const Composite* a, const Composite* b) {
    return a->declaration.topic < b->declaration.topic;
  });
  std::cout << std::boolalpha << std::setprecision(17);
  printList(declared, printOp);
}
