#include "solver/md/md_problem.hpp"

#include "base/errors.hpp"
#include "solver/md/case/gained_stages.hpp"
#include "solver/md/cost/md_workload.hpp"
#include "solver/md/cost/output_workload.hpp"
#include "solver/md/md_method.hpp"
#include "solver/md/output/stored_atoms.hpp"

namespace a2::md {
namespace {

class MdProblem final : public method::Problem {
 public:
  explicit MdProblem(MdCase md) : md_(std::move(md)) {}

  method::Outline outline() const override {
    return {"md", md_.system.size(), "atom", md_.system.is_lattice() ? "system.cells" : "system.replicate",
            StoredAtoms::checkpoint_bytes(md_)};
  }

  method::Layout usable_part_of(const method::Layout& available) const override {
    return available.with_at_most(static_cast<int>(std::clamp(md_.system.size() / 16, 8.0, 1e6)));
  }
  double bytes_on_cpu(int /*rank*/, const method::Layout& layout) const override {
    return md_bytes(md_, layout.ranks(), layout.ranks(), MemoryTally::On::cpu);
  }
  method::Workload workload(const method::Layout& layout) const override { return md_workload(md_, layout); }
  std::optional<method::OutputWork> output_work(const method::Layout& layout) const override {
    return md_output_work(md_, layout);
  }
  method::ExpectedDt expected_dt() const override {
    double steps = 0;
    double time = 0;
    for (const Stage& stage : md_.stages) {
      steps += static_cast<double>(stage.steps);
      time += static_cast<double>(stage.steps) * stage.dt;
    }
    const double first = md_.stages.front().dt;
    const bool are_alike = std::ranges::count(md_.stages, first, &Stage::dt) == std::ssize(md_.stages);
    return {are_alike || steps == 0 ? first : time / steps, method::ExpectedDt::Basis::given};
  }

  bool extends(const io::Settings& stored, const io::Settings& now, const std::string& key) const override {
    return comes_with_gained_stage(stored, now, key);
  }
  std::string caveat() const override { return caveat_on_empty_space(md_.system); }
  std::vector<Path> input_files() const override { return {md_.system.data_file, md_.potential.file}; }

  std::unique_ptr<method::Method> build(comm::ParallelContext& context) const override {
    constexpr double most_atoms_on_a_rank = 1 << 29;  // With its ghosts, they are counted in 32 bits.
    if (md_.system.size() / context.size() > most_atoms_on_a_rank)
      throw InputError(outline().size_key + ": a rank can hold 2^29 atoms at most");
    return make_md_method(context, md_);
  }

 private:
  MdCase md_;
};

}  // namespace

std::unique_ptr<method::Problem> make_md_problem(MdCase md) { return std::make_unique<MdProblem>(std::move(md)); }

}  // namespace a2::md
