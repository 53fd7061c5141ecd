// Expressions in time: their stack programs, and where a case may have them.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "kernels/flow/unsteady/evaluate.hpp"
#include "solver/flow/case/flow_case.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

std::string random_expression(Dice& dice, int depth) {
  const auto one_of = [&](std::vector<std::string> options) {
    return options[dice.between(0, static_cast<int>(options.size()) - 1)];
  };
  if (depth == 0) return one_of({"x", "y", "z", "t", "t", "t^2", "x^3", "t^4", "2*t+1", "0.7", "3", "pi"});
  const std::string a = random_expression(dice, depth - 1);
  const std::string b = random_expression(dice, dice.between(0, depth - 1));
  switch (dice.between(0, 6)) {
    case 0:
    case 1:
      return one_of({"-",    "+",    "abs",  "sign",  "rint", "floor", "ceil",  "sqrt",  "exp",
                     "log",  "ln",   "log2", "log10", "erf",  "erfc",  "sin",   "cos",   "tan",
                     "asin", "acos", "atan", "sinh",  "cosh", "tanh",  "asinh", "acosh", "atanh"}) +
             "(" + a + ")";
    case 2: return fmt::format("{}({}, {})", one_of({"mod", "atan2", "min", "max", "sum", "avg"}), a, b);
    case 3: return fmt::format("{}({}, t, {})", one_of({"min", "max", "sum", "avg"}), a, b);
    case 4: return fmt::format("(({}) > 0.5 ? {} : {})", a, b, random_expression(dice, depth - 1));
    default:
      return fmt::format("({}) {} ({})", a,
                         one_of({"+", "-", "*", "/", "^", "%", "<", "<=", ">", ">=", "==", "!=", "&&", "||"}), b);
  }
}

TEST(ExpressionInTime, ItsStackProgramGivesWhatTheParserDoes) {
  Dice dice(3);
  int compared = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text = "t + (" + random_expression(dice, 1 + trial % 3) + ")";
    const io::FieldExpression expression(text);
    const std::vector<Instruction>& instructions = expression.program_in_time();
    const std::vector<double> at = dice.reals(4, -1.5, 2.5);
    const double expected = expression(at[0], at[1], at[2], at[3]);
    if (!std::isfinite(expected)) continue;
    const flow::StackProgram program{instructions.data(), static_cast<int>(instructions.size())};
    // The parser has its own formulas for log2 and the inverse hyperbolic functions.
    ASSERT_NEAR(program({at[0], at[1], at[2]}, at[3]), expected, 1e-9 * (1 + std::abs(expected))) << text;
    ++compared;
  }
  EXPECT_GT(compared, 2000);
}

TEST(ExpressionInTime, TheRemainderIsPeriodicThroughZero) {
  EXPECT_EQ(io::evaluate_constant("mod(7, 3)"), 1);
  EXPECT_EQ(io::evaluate_constant("mod(-0.5, 3)"), 2.5);
  EXPECT_EQ(io::evaluate_constant("1 + 2 * 7 % 4"), 3);
  EXPECT_EQ(io::evaluate_constant("floor(-0.5) + ceil(2.1)"), 2);
  EXPECT_NEAR(io::evaluate_constant("erf(1)"), 0.8427007929, 1e-10);
}

std::string refusal_of_changes(const std::vector<std::string>& changes) {
  constexpr std::string_view channel = R"(
domain = { size = [2, 1, 1], cells = [8, 2, 8] }
boundary.z = "wall"
flow.viscosity = 0.1
)";
  try {
    io::CaseFile file("test.toml", channel, changes);
    flow::read_flow_case(file, 4);
    file.finish();
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(ExpressionInTime, IsRefusedWithItsCause) {
  const std::string inflow = "boundary.x_low={type='inflow', velocity=[1, 0, 0]}";
  std::string nested = "t";
  for (int depth = 0; depth < deepest_stack; ++depth) nested.insert(0, "sin(t) + (").append(")");
  const std::vector<std::pair<std::vector<std::string>, std::string>> refusals{
      {{"initial.u='t'"}, "initial.u: cannot depend on the time t"},
      {{"flow.bulk_velocity='1 + t'"}, "cannot depend on the time t"},
      {{"scalar.T={diffusivity=1, initial='t'}"}, "scalar.T.initial: cannot depend on the time t"},
      {{"flow.body_force=['sqrt(3 - t)', 0, 0]"}, "flow.body_force: is not finite at"},
      {{"boundary.z={type='wall', velocity=['1 / (t - 1)', 0, 0]}"}, "and t = 1"},
      {{"scalar.T={diffusivity=1, z={flux='log(t)'}}"}, "scalar.T.z.flux: is not finite"},
      {{"flow.body_force=['" + nested + "', 0, 0]"}, "nested too deeply"},
      {{"flow.body_force=['sin(t)', 0, 0]", "flow.bulk_velocity=1"}, "already drives the flow"},
      {{"boundary.z={type='wall', velocity=[0, 0, 'sin(t)']}"}, "a wall moves in its own plane"},
      {{"boundary.z={type='wall', velocity=['t', 0, 0]}", "les.wall_model='equilibrium'"}, "must move steadily"},
      {{inflow, "boundary.x_high={type='inflow', velocity=['t < 2 ? 1 : 0', 0, 0]}"}, "enters in unit time at t ="},
      {{"boundary.x_low={type='inflow', velocity=['-1 - t', 0, 0]}", "boundary.x_high='outflow'"}, "carries off"},
      {{"boundary.x_low={type='inflow', velocity=['1 - z', 0, 0]}", "boundary.x_high='outflow'",
        "boundary.z_high='far-field'"},
       "needs a stream beside it"},
      {{"boundary.z_high='far-field'"}, "needs just one outflow"},
      {{inflow, "boundary.x_high='outflow'", "boundary.z='far-field'"}, "leaves by the opposite one"},
      {{"boundary.x_low={type='inflow', velocity=[1, 0, 0], start=1}", "boundary.x_high='outflow'"},
       "needs boundary.x_low.from"},
      {{inflow, "boundary.x_high='outflow'", "boundary.z_low={type='inflow', from='a', slice='b'}"},
       "only boundary.x_low"},
      {{"boundary.x_low={type='inflow', from='a', slice='b'}", "boundary.x_high='wall'"}, "needs an outflow"}};
  for (const auto& [changes, cause] : refusals) EXPECT_THAT(refusal_of_changes(changes), testing::HasSubstr(cause));
  EXPECT_EQ(refusal_of_changes({"flow.body_force=['sqrt(4 - t)', 0, 0]"}), "");
}

}  // namespace
}  // namespace a2::test
