#include "binary/ptx/printer.h"

namespace cutune::binary::ptx {
namespace {

template <typename Element, typename Print>
std::string join(const std::vector<Element>& elements, const char* separator, Print print) {
  std::string text;
  for (const Element& element : elements) {
    if (&element != &elements.front()) text += separator;
    text += print(element);
  }
  return text;
}

std::string print_linkage(const std::string& linkage) {
  return linkage.empty() ? "" : "." + linkage + " ";
}

std::string print_variable(const Variable& variable) {
  std::string text = print_linkage(variable.linkage) + "." + variable.space;
  for (const std::string& attribute : variable.attributes) text += " ." + attribute;
  text += " " + variable.name;
  if (variable.register_count)
    text += "<" + std::to_string(static_cast<std::uint64_t>(*variable.register_count)) + ">";
  for (const std::string& dimension : variable.dimensions) text += "[" + dimension + "]";
  if (!variable.initializer.empty()) text += " = " + variable.initializer;
  return text;
}

struct LinePrinter {
  std::string operator()(const Instruction& instruction) const {
    return print_instruction(instruction);
  }
  std::string operator()(const Variable& variable) const { return print_variable(variable) + ";"; }
  std::string operator()(const Label& label) const { return label.name + ":"; }
  std::string operator()(Brace brace) const { return brace == Brace::open ? "{" : "}"; }

  std::string operator()(const Directive& directive) const {
    return "." + directive.name + (directive.text.empty() ? "" : " " + directive.text);
  }

  std::string operator()(const Function& function) const {
    std::string text = print_linkage(function.linkage) + (function.is_kernel ? ".entry" : ".func");
    if (!function.attribute.empty()) text += " .attribute" + function.attribute;
    if (!function.results.empty())
      text += " (" + join(function.results, ", ", print_variable) + ")";
    text += " " + function.name + "(" + join(function.parameters, ", ", print_variable) + ")";
    for (const Directive& directive : function.directives) text += "\n" + (*this)(directive);
    if (!function.body) return text + ";";
    text += "\n{\n";
    for (const Statement& statement : *function.body) {
      if (!std::holds_alternative<Label>(statement)) text += '\t';
      text.append(std::visit(*this, statement)).append("\n");
    }
    return text + "}";
  }
};

}  // namespace

std::string print_operand(const Operand& operand) {
  using Kind = Operand::Kind;
  std::string items = join(operand.items, operand.kind == Kind::pair ? "|" : ", ", print_operand);
  if (operand.kind == Kind::address) return "[" + items + "]";
  if (operand.kind == Kind::vector) return "{" + items + "}";
  if (operand.kind == Kind::list) return "(" + items + ")";
  if (operand.kind == Kind::pair) return items;
  return (operand.is_negated ? "!" : "") + operand.text +
         (operand.offset == 0 && !operand.has_zero_offset ? ""
                                                          : "+" + std::to_string(operand.offset));
}

std::string print_instruction(const Instruction& instruction) {
  std::string text = instruction.guard ? "@" + print_operand(*instruction.guard) + " " : "";
  text += instruction.get_mnemonic();
  if (!instruction.operands.empty()) text += " " + join(instruction.operands, ", ", print_operand);
  return text + ";";
}

std::string print_module(const Module& module) {
  std::string text;
  for (const Item& item : module.items) text.append(std::visit(LinePrinter(), item)).append("\n");
  return text;
}

}  // namespace cutune::binary::ptx
