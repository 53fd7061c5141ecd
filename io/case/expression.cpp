#include "io/case/expression.hpp"

#include <muParser.h>

#include <numbers>
#include <stdexcept>

#include "io/case/bytecode.hpp"

namespace a2::io {
namespace {

void define_functions(mu::Parser& parser) {
  parser.DefineFun(
      "erf", +[](double a) { return std::erf(a); });
  parser.DefineFun(
      "erfc", +[](double a) { return std::erfc(a); });
  parser.DefineFun(
      "floor", +[](double a) { return std::floor(a); });
  parser.DefineFun(
      "ceil", +[](double a) { return std::ceil(a); });
  parser.DefineFun("mod", floored_remainder<double>);
  parser.DefineOprt("%", floored_remainder<double>, mu::prMUL_DIV);
}

/// muParser would take a < b < c to compare c with the 0 or 1 of a < b.
void refuse_chained_comparisons(std::string_view text) {
  std::vector<bool> has_compared{false};  // In each open parenthesis, since the last operator of lower precedence.
  for (const char next : text) {
    if (next == '(') has_compared.push_back(false);
    if (next == ')' && has_compared.size() > 1) has_compared.pop_back();
    if (std::string_view("&|?:,").find(next) != std::string_view::npos) has_compared.back() = false;
    if (next != '<' && next != '>') continue;
    if (has_compared.back()) throw std::invalid_argument("comparisons do not chain; write a < b && b < c");
    has_compared.back() = true;
  }
}

/// Compiles, and returns the value with any variables as they stand.
double compile(mu::Parser& parser, const std::string& text) {
  for (std::size_t at = text.find('='); at != std::string::npos; at = text.find('=', at + 2)) {
    const bool compares =
        text[at + 1] == '=' || (at > 0 && std::string_view("<>!").find(text[at - 1]) != std::string::npos);
    if (!compares) throw std::invalid_argument("= would assign; a comparison is written ==");
  }
  refuse_chained_comparisons(text);
  try {
    parser.DefineConst("pi", std::numbers::pi);
    parser.DefineConst("e", std::numbers::e);
    define_functions(parser);
    parser.SetExpr(text);
    const double value = parser.Eval();
    if (parser.GetNumResults() != 1) throw std::invalid_argument("it has a comma; decimals are written with a point");
    return value;
  } catch (const mu::ParserError& error) {
    const std::string& token = error.GetToken();
    if (token.substr(0, token.find(' ')) == "t" && error.GetCode() == mu::ecUNASSIGNABLE_TOKEN)
      throw std::invalid_argument(std::string("this key ") + time_is_refused);
    throw std::invalid_argument(error.GetMsg());
  }
}

}  // namespace

double evaluate_constant(const std::string& text) {
  mu::Parser parser;
  return compile(parser, text);
}

std::vector<double> evaluate_at(const std::string& text, const std::string& variable, std::vector<double> values) {
  double argument = 0;
  mu::Parser parser;
  parser.DefineVar(variable, &argument);
  compile(parser, text);
  for (double& value : values) {
    argument = value;
    value = parser.Eval();
  }
  return values;
}

struct FieldExpression::Compiled {
  std::array<double, 4> variables{};
  mu::Parser parser;
  std::array<bool, 3> used{};
  std::vector<Instruction> program;
};

FieldExpression::FieldExpression(const std::string& text) : compiled_(std::make_shared<Compiled>()) {
  auto& [variables, parser, used, program] = *compiled_;
  for (int n = 0; n < 4; ++n) parser.DefineVar(std::string(1, "xyzt"[n]), &variables[n]);
  compile(parser, text);
  const mu::varmap_type found = parser.GetUsedVar();
  used = {found.contains("x"), found.contains("y"), found.contains("z")};
  if (!found.contains("t")) return;
  parser.Eval();  // Listing the variables has dropped the bytecode.
  program = stack_program_of(parser, variables);
}

std::array<bool, 3> FieldExpression::variables_used() const { return compiled_->used; }

const std::vector<Instruction>& FieldExpression::program_in_time() const { return compiled_->program; }

double FieldExpression::operator()(double x, double y, double z, double t) const {
  compiled_->variables = {x, y, z, t};
  return compiled_->parser.Eval();
}

}  // namespace a2::io
