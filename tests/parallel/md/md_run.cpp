#include "tests/parallel/md/md_run.hpp"

#include <fmt/core.h>

#include "base/ticker.hpp"
#include "solver/method/gather_box.hpp"
#include "tests/support/data_file.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {

std::vector<ContextShape> md_context_shapes() {
  std::vector<ContextShape> shapes{{.ranks = 1}, {.ranks = 2}, {.ranks = 3, .island = 1}, {.ranks = 8, .island = 4}};
  if (tests_gpu()) shapes.push_back({3, 99, comm::TransportKind::mpi});
  return shapes;
}

void write_rough_crystal(const Path& file, const Xyz& box, const Xyz& filled, double spacing, int types) {
  Dice dice(11);
  std::array<int, 3> points{};
  for (int axis = 0; axis < 3; ++axis) points[axis] = std::max(1, static_cast<int>(filled[axis] / spacing));
  std::vector<io::AtomRecord> atoms(Index{points[0]} * points[1] * points[2]);
  for (int n = 0; n < std::ssize(atoms); ++n) {
    atoms[n].id = 3 * n + 2;
    atoms[n].type = n % 7 % types + 1;
    const std::array point{n % points[0], n / points[0] % points[1], n / points[0] / points[1]};
    const std::vector<double> roughness = dice.reals(3, -0.08, 0.08);
    for (int axis = 0; axis < 3; ++axis)
      atoms[n].position[axis] = (point[axis] + 0.5 + roughness[axis]) * filled[axis] / points[axis];
  }
  std::vector<double> masses(types);
  for (int type = 0; type < types; ++type) masses[type] = 1 + type;
  write_data_file(file, {{0, 0, 0}, box}, atoms, masses);
}

void expect_distribution(const io::Row& results, const std::string& name, double mean, double deviation) {
  fmt::print("{}: {:.5g} +- {:.1g}, for {:.5g}; deviation {:.4g}, for {:.4g}\n", name, value_of(results, name),
             value_of(results, name + "_error"), mean, value_of(results, name + "_std"), deviation);
  EXPECT_NEAR(value_of(results, name), mean, 4 * value_of(results, name + "_error"));
  EXPECT_LT(value_of(results, name + "_error"), deviation / 10);
  EXPECT_NEAR(value_of(results, name + "_std"), deviation, 0.05 * deviation);
}

MdRun::MdRun(comm::ParallelContext& context, const ScratchFolder& folder, std::string_view text,
             const std::vector<std::string>& overrides)
    : context_(context),
      folder_(folder.path()),
      case_(run::read_case(folder_ / "case.toml", text, overrides)),
      method_(case_.problem->build(context)) {
  method_->start();
  finish_step();
}

void MdRun::finish_step() {
  while (method_->iteration()) method_->iterate(7);
}

void MdRun::take_steps(Index steps, bool reports) {
  for (const Index last = method_->step() + steps; method_->step() < last && !method_->is_precise_enough();
       finish_step())
    method_->advance({last, run::Schedule::forever, reports, false});
}

std::vector<double> MdRun::array(std::string_view name) {
  const std::vector<io::DistributedArray> arrays = method_->arrays();
  const io::DistributedArray& shared =
      arrays.at(std::ranges::find(arrays, name, &io::DistributedArray::name) - arrays.begin());
  return method::gather_whole(context_.ranks(), shared);
}

Xyz MdRun::box_length() const {
  const std::vector<double> length = method_->coordinates().at("box_length");
  return {length[0], length[1], length[2]};
}

io::Row MdRun::results() {
  const Path of_root = context_.ranks().first_text(folder_.string());
  method_->open_output(of_root);
  io::AsyncWriter writer(of_root, std::nullopt);
  io::Row results = method_->write_results(writer);
  while (writer.is_busy()) sleep_for(1e-3);
  return results;
}

}  // namespace a2::test
