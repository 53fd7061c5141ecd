#include "solver/md/md_method.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "solver/md/blow_up.hpp"
#include "solver/md/md_facts.hpp"
#include "solver/md/md_output.hpp"
#include "solver/md/md_workload.hpp"
#include "solver/md/measurements.hpp"
#include "solver/md/minimiser.hpp"
#include "solver/md/saved_state.hpp"

namespace a2 {
namespace {

/// The first 48 bits of a file's checksum, which a double holds exactly. 0 for no file.
double fingerprint(const Path& file) {
  return file.empty() ? 0 : static_cast<double>(std::stoll(checksum_of_file(file).substr(0, 12), nullptr, 16));
}

class MdMethod final : public Method {
 public:
  MdMethod(Team& team, const MdCase& md)
      : team_(team),
        md_(md),
        fingerprints_{fingerprint(md.system.data_file), fingerprint(md.potential.file)},
        solver_(team, md),
        measurements_(team.device(), md) {}

  void start() override {
    stored_.reset();
    load_system(solver_, md_);
    has_atoms_ = true;
    if (!solver_.meet_constraints())
      throw InputError("constraints: some atoms are too far from their rigid shape to be brought to it");
    if (md_.temperature)
      solver_.draw_velocities(degrees_of_freedom(md_, stage()) * md_.units.boltzmann * *md_.temperature / 2, 0);
    begin_stage();
    end_step(true);
  }

  void check_input(const Tables& state) const override {
    if (state.at("fingerprints") == fingerprints_) return;
    throw InputError(fmt::format(
        "{} is not the file that this run began with. Choose another --output, or set the run aside with --fresh",
        state.at("fingerprints").front() != fingerprints_.front() ? "system.data_file" : "pair.file"));
  }

  void resume(const Tables& state) override {
    const auto whole = [&](const char* name) { return static_cast<Index>(state.at(name).at(0)); };
    step_ = whole("step");
    stage_ = whole("stage");
    if (step_ > 0) first_ramp_steps_ = whole("ramp_steps");
    const bool keeps_dt = state.at("epoch").at(2) == md_.dt;
    epoch_ = keeps_dt ? std::pair(whole("epoch"), state.at("epoch").at(1)) : std::pair(step_, state.at("time").at(0));
    if (state.contains("minimum")) minimum_ = {whole("minimum"), state.at("minimum").at(1)};
    measurements_.restore(state, time());
    // On other ranks or another device the trail leads to other bits, and the run goes on from the saved ones.
    has_retraced_ = keeps_dt && retrace(saved_trail(state, md_.system.periodic));
    if (!*has_retraced_) {
      stored_->give_to(solver_, saved_extended(state, "", md_.system.periodic), StoredAtoms::Moment::now);
      solver_.begin_trail();
      settle(true);
      if (const auto saved = state.find("constraint_virial"); saved != state.end()) {
        const std::vector<double>& of = saved->second;
        solver_.set_constraint_virial({of.at(0), of.at(1), of.at(2), of.at(3), of.at(4), of.at(5)});
      }
    }
    stored_.reset();
    has_atoms_ = true;
  }

  void advance(const Leg& leg) override {
    stored_.reset();
    if (leg.times_phases) team_.device().phases().begin_sample();
    try {
      take_steps(leg);
    } catch (const SimulationError&) {
      has_failed_ = true;
      team_.device().phases().end_sample();
      throw;
    }
    if (leg.times_phases) team_.device().phases().end_sample();
  }

  Index step() const override { return step_; }

  double time() const override {
    const double time = epoch_.second + static_cast<double>(step_ - epoch_.first) * md_.dt;
    return std::abs(time - md_.end_time) < 1e-6 * md_.dt ? md_.end_time : time;
  }

  bool is_precise_enough() const override { return measurements_.are_precise_enough(); }

  /// Each leg ends by checking that the next step is safe.
  bool is_running_away() override { return false; }

  std::vector<SharedArray> arrays() override { return stored().arrays(); }
  std::vector<SharedArray> frozen_arrays() override { return arrays(); }

  Tables state() const override {
    Tables state{{"step", {static_cast<double>(step_)}},
                 {"time", {time()}},
                 {"stage", {static_cast<double>(stage_)}},
                 {"ramp_steps", {static_cast<double>(first_ramp_steps_)}},
                 {"epoch", {static_cast<double>(epoch_.first), epoch_.second, md_.dt}},
                 {"fingerprints", fingerprints_}};
    save_extended(state, "", solver_.controls().extended);
    save_trail(state, solver_.trail());
    if (const auto virial = solver_.constraint_virial())
      state["constraint_virial"].assign(virial->begin(), virial->end());
    if (minimum_) state["minimum"] = {static_cast<double>(minimum_->iterations), minimum_->rms_force};
    measurements_.save(state);
    return state;
  }

  Tables coordinates() const override {
    return {{"box_low", as_list(box().low)}, {"box_length", as_list(box().length)}};
  }

  void open_output(const Path& folder) override { output_.emplace(team_.ranks(), md_, folder); }

  Row history_row() override {
    if (!has_failed_ && !is_measured_) settle(true);
    Row row = thermodynamics(md_, stage(), solver_.controls());
    if (md_.topology.constraints > 0) row.push_back({"constraint_error", has_failed_ ? 0 : solver_.constraint_error()});
    for (Quantity& quantity : row)
      quantity.value = has_failed_ ? std::numeric_limits<double>::quiet_NaN() : quantity.value;
    return row;
  }

  void write_snapshot(Scribe& scribe) override { output_->write_frame(stored(), box(), step_, time(), scribe); }
  void secure_output(Scribe& scribe) override { output_->secure(scribe); }

  Row write_results(Scribe& scribe) override {
    has_results_ = true;
    Row results = measurements_.results(history_row());
    if (minimum_) {
      results.push_back({"minimiser_iterations", static_cast<double>(minimum_->iterations)});
      results.push_back({"minimiser_rms_force", minimum_->rms_force});
    }
    results.push_back({"list_builds", static_cast<double>(solver_.list_builds())});
    if (team_.ranks().is_root()) scribe.write([this] { measurements_.write(output_->folder()); });
    output_->write_final_data(stored(), box(), scribe);
    return results;
  }

  std::vector<std::string> watched_columns() const override { return {"potential_energy", "temperature", "pressure"}; }
  std::vector<Fact> facts() const override {
    std::vector<Fact> facts = md_facts(md_, solver_.bricks());
    if (has_retraced_)
      facts.push_back({"saved lists", *has_retraced_ ? "recovered exactly" : "made anew, so sums differ by round-off"});
    return facts;
  }

  std::vector<std::string> warnings() const override {
    return md_warnings(md_, {minimum_, solver_.controls(), step_, stage_, has_results_, measurements_.has_samples()});
  }

 private:
  const Stage& stage() const { return md_.stages[stage_]; }
  const Box& box() const { return solver_.controls().extended.box; }

  Index steps_into_stage(Index step) const {
    return std::accumulate(md_.stages.begin(), md_.stages.begin() + stage_, step,
                           [](Index left, const Stage& past) { return left - past.steps; });
  }

  /// The last stage lasts as long as the run does.
  bool stage_is_over() const { return stage_ + 1 < std::ssize(md_.stages) && steps_into_stage(step_) >= stage().steps; }

  /// For the step that follows this one, in the present stage.
  Couplings couplings(Index step) const {
    Couplings to{};
    to.dt = md_.dt;
    to.seed = md_.seed;
    to.step = step;
    to.degrees_of_freedom = degrees_of_freedom(md_, stage());
    if (const auto& thermostat = stage().thermostat) {
      const double done = std::min(1.0, static_cast<double>(steps_into_stage(step) + 1) /
                                            static_cast<double>(stage_ == 0 ? first_ramp_steps_ : stage().steps));
      to.thermal_energy = md_.units.boltzmann * std::lerp(thermostat->temperature, thermostat->end_temperature, done);
      (thermostat->is_langevin ? to.langevin_time : to.chain_time) = thermostat->damping;
    }
    if (const auto& barostat = stage().barostat) {
      to.piston_time = barostat->damping;
      for (int axis = 0; axis < 3; ++axis) to.pressure[axis] = barostat->pressure[axis] / md_.units.pressure_of_epv;
      to.strained = barostat->axes;
      to.isotropic = barostat->is_isotropic;
      to.tail_virial = md_.potential.tail_virial;
    }
    return to;
  }

  void take_steps(const Leg& leg) {
    for (bool is_last = false; !is_last;) {
      const Couplings acting = couplings(step_);
      ++step_;
      is_last = step_ == leg.last_step || time() >= leg.until_time;
      const bool reports = step_ == leg.last_step && leg.reports;
      if (!solver_.take_step(acting, reports || measurements_.averages_at(step_, time(), stage()))) fail();
      team_.device().phases().enter("measuring");
      if (!is_last && !stage_is_over() && !measurements_.samples_at(step_, time(), stage())) continue;
      end_step(reports);
      is_last = is_last || is_precise_enough();
    }
  }

  /// Returns whether the trail ends in the stored atoms.
  bool retrace(const Trail& trail) {
    stored_->give_to(solver_, trail.extended, StoredAtoms::Moment::listed);
    const Index first_step = step_ - std::ssize(trail.measured);
    return solver_.retrace(trail, [&](Index n) { return couplings(first_step + n); }) && solver_.settle(false) &&
           stored_->match(solver_);
  }

  void begin_stage() {
    solver_.release_couplings();
    if (stage_ > 0 && is_langevin(md_.stages[stage_ - 1]) && !is_langevin(stage())) solver_.remove_momentum();
    if (stage().minimises) minimise_and_reheat();
    if (!minimum_ || std::isfinite(minimum_->rms_force)) solver_.begin_trail();
    settle(true);
  }

  /// The minimiser stops the atoms. If any steps follow, they get their kinetic energy back.
  void minimise_and_reheat() {
    solver_.begin_trail();
    solver_.settle(true);  // Overlaps are no failure yet.
    const double kinetic = value_of(thermodynamics(md_, stage(), solver_.controls()), "kinetic_energy");
    minimum_ = minimise(solver_, md_);
    const bool steps_follow = md_.stages.size() == 1 || std::any_of(md_.stages.begin() + stage_, md_.stages.end(),
                                                                    [](const Stage& later) { return later.steps > 0; });
    if (steps_follow && std::isfinite(minimum_->rms_force)) solver_.draw_velocities(kinetic, step_);
  }

  /// Waits for the device, takes any samples that are due, and moves on past any stages that are over.
  void end_step(bool reports) {
    settle(reports || measurements_.averages_at(step_, time(), stage()));
    if (measurements_.samples_at(step_, time(), stage())) measurements_.sample(solver_, step_, time(), stage());
    while (stage_is_over()) {
      ++stage_;
      begin_stage();
    }
  }

  void settle(bool measures) {
    if (!solver_.settle(measures)) fail();
    is_measured_ = measures;
  }

  [[noreturn]] void fail() const { throw SimulationError(describe_blow_up(solver_, md_, step_)); }

  StoredAtoms& stored() {
    if (stored_) return *stored_;
    stored_ = std::make_shared<StoredAtoms>(team_.ranks(), md_);
    if (has_atoms_) stored_->take_from(solver_);
    return *stored_;
  }

  Team& team_;
  const MdCase& md_;
  std::vector<double> fingerprints_;
  MdSolver solver_;
  Measurements measurements_;
  Index step_ = 0;
  Index stage_ = 0;
  Index first_ramp_steps_ = md_.stages.front().steps;  ///< Kept when the run is extended, or a ramp would jump back.
  std::pair<Index, double> epoch_{0, 0};               ///< The step and time since which dt has been what it is.
  std::optional<Minimum> minimum_;
  std::optional<bool> has_retraced_;  ///< Unless the run began here.
  bool has_atoms_ = false;
  bool is_measured_ = false;
  bool has_failed_ = false;
  bool has_results_ = false;
  std::shared_ptr<StoredAtoms> stored_;  ///< Of the present step, once asked for.
  std::optional<MdOutput> output_;
};

class MdProblem final : public Problem {
 public:
  explicit MdProblem(MdCase md) : md_(std::move(md)) {}

  Outline outline() const override {
    return {"md", md_.system.size(), "atom", md_.system.is_lattice() ? "system.cells" : "system.replicate",
            StoredAtoms::checkpoint_bytes(md_)};
  }

  int most_ranks() const override { return static_cast<int>(std::clamp(md_.system.size() / 16, 8.0, 1e6)); }
  double bytes_on_cpu(int /*rank*/, int ranks) const override { return md_bytes(md_, ranks, ranks, false); }
  Workload workload(const Layout& layout) const override { return md_workload(md_, layout); }
  ExpectedDt expected_dt() const override { return {md_.dt, ExpectedDt::Basis::given}; }
  std::string caveat() const override { return caveat_on_empty_space(md_.system); }
  std::vector<Path> input_files() const override { return {md_.system.data_file, md_.potential.file}; }

  std::unique_ptr<Method> build(Team& team) const override {
    constexpr double most_atoms_on_a_rank = 1 << 29;  // With its ghosts, they are counted in 32 bits.
    if (md_.system.size() / team.size() > most_atoms_on_a_rank)
      throw InputError(outline().size_key + ": a rank can hold 2^29 atoms at most");
    return std::make_unique<MdMethod>(team, md_);
  }

 private:
  MdCase md_;
};

}  // namespace

std::unique_ptr<Problem> make_md_problem(MdCase md) { return std::make_unique<MdProblem>(std::move(md)); }

}  // namespace a2
