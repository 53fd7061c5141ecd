#include "solver/flow/flow_method.hpp"

#include "base/errors.hpp"
#include "io/files/setting_aside.hpp"
#include "io/state/snapshots.hpp"
#include "kernels/flow/unsteady/given_values.hpp"
#include "solver/flow/case/flow_scales.hpp"
#include "solver/flow/case/single_precision.hpp"
#include "solver/flow/cost/cut_choice.hpp"
#include "solver/flow/cost/expected_dt.hpp"
#include "solver/flow/cost/flow_workload.hpp"
#include "solver/flow/initial/earlier_run.hpp"
#include "solver/flow/initial/initial_field.hpp"
#include "solver/flow/output/banner.hpp"
#include "solver/flow/output/binned_fields.hpp"
#include "solver/flow/output/frozen_fields.hpp"
#include "solver/flow/output/output_series.hpp"
#include "solver/flow/output/snapshot_fields.hpp"
#include "solver/flow/solids/case/solid_case.hpp"
#include "solver/flow/statistics/statistics.hpp"
#include "solver/flow/stepping/blow_up.hpp"
#include "solver/flow/stepping/decomposition.hpp"
#include "solver/flow/stepping/step_limits.hpp"
#include "solver/flow/unsteady/unsteady_case.hpp"

namespace a2::flow {
namespace {

std::vector<io::DistributedArray> joined(std::vector<io::DistributedArray> arrays,
                                         const std::vector<io::DistributedArray>& more) {
  arrays.insert(arrays.end(), more.begin(), more.end());
  return arrays;
}

/// Calls `visit(name, member)` for each real member of a clock, with its name in a checkpoint.
void for_each_stored(auto& clock, const auto& visit) {
  visit("time", clock.time);
  visit("dt", clock.dt);
  visit("allowed_dt", clock.allowed_dt);
  visit("longest_dt", clock.longest_dt);
  visit("crossing_rate", clock.rates.cfl);
  visit("eddy_rate", clock.rates.eddy_diffusion);
  visit("wave_rate", clock.rates.buoyancy_frequency_squared);
  visit("change_rate", clock.rates.change);
  visit("driving_force", clock.driving_force);
  visit("leak", clock.leak.share);
  visit("peak_flow", clock.leak.peak_flow);
  visit("leak_dt", clock.leak.longest_dt);
}

/// The clock of a checkpoint. What an earlier release did not store is zero.
Clock clock_in(const io::Tables& state) {
  Clock clock{};
  clock.step = static_cast<Index>(state.at("step").at(0));
  for_each_stored(clock,
                  [&](const char* name, double& value) { value = state.contains(name) ? state.at(name).at(0) : 0; });
  return clock;
}

class FlowMethod final : public method::Method {
 public:
  FlowMethod(comm::ParallelContext& context, const FlowCase& flow, StatisticsCase wanted)
      : context_(context),
        flow_(flow),
        wanted_(std::move(wanted)),
        solver_(context, flow),
        statistics_(context, flow_, wanted_, solver_),
        series_(make_output_series(context, flow_, wanted_, solver_)),
        snapshot_fields_(context.device(), flow_, solver_, wanted_.snapshots) {}

  void start() override {
    start_ = start_flow(context_.ranks(), flow_, solver_);
    context_.ranks().check_together([&] {
      if (start_.symmetry && start_.symmetry->hides_convection) throw InputError(start_.symmetry->message);
    });
    statistics_.start();
  }

  void check_input(const io::Tables& state) const override {
    refuse_other_precursor(flow_, state);
    refuse_other_solid_files(flow_, state);
    for (const auto& [key, place] : places_) {
      if (state.contains(key) && state.at(key) != place)
        throw InputError(key + ": this run began with it elsewhere. Put it back, or give it a new name");
    }
    for (std::size_t n = 0; n < flow_.scalars.size(); ++n) {
      if (const std::string key = initial_key(n); flow_.scalars[n].is_inherited && state.contains(key)) {
        throw InputError(key + ": this run began with it, and not with the field of " + flow_.initial.source_key() +
                         ". Put it back");
      }
    }
  }

  void check_output(const Path& folder) const override {
    for (const auto& series : series_) series->check_folder(folder);
  }

  void resume(const io::Tables& state) override {
    // Its file or folder keeps a name's readings even while the case leaves it out.
    for (const auto& [key, place] : state) {
      if (key.starts_with("output.")) places_.emplace(key, place);
    }
    statistics_.restore(state, state.at("time").at(0));
    const Clock clock = clock_in(state);
    solver_.resume(clock);
    resumed_at_ = clock.step;
    start_.generation = generation_in(state);
    start_.warnings = warn_of_inherited_offsets(context_.ranks(), flow_, solver_.fields());
    if (flow_.initial.earlier_run.empty()) start_.symmetry = find_unbroken_symmetry(flow_);
  }

  void advance(const method::StepBatch& batch) override {
    frozen_.reset();
    const Index last_step = end_of(batch);
    bool times_phases = batch.times_phases;
    for (Index queued = step(); queued < last_step;) {
      Index next = last_step;
      for (const auto& series : series_) next = std::min(next, series->next_reading(queued));
      if (std::exchange(times_phases, false)) {
        solver_.take_timed_step();
        ++queued;
      }
      solver_.advance(next - queued);
      for (const auto& series : series_) series->read_if_due(next);
      queued = next;
    }
    statistics_.wait_for(last_step, batch.reports && last_step == batch.last_step);
    if (solver_.clock().rates.fault == 0) statistics_.check_scalars();
    if (solver_.clock().has_blown_up() || step() < last_step)
      throw SimulationError(describe_blow_up(context_, flow_, solver_));
    statistics_.sample_if_due();
  }

  Index step() const override { return solver_.clock().step; }
  double time() const override { return solver_.clock().time; }

  bool is_precise_enough() const override { return statistics_.is_precise_enough(); }

  /// Whether the CFL number is far past its limit, and rising: a flow that is uniform along its path is stable at any.
  bool is_running_away() override {
    const Clock& clock = solver_.clock();
    const double earlier_rate = std::exchange(rate_when_last_asked_, clock.rates.cfl);
    return clock.dt * clock.rates.cfl > 2 * rk3_advective_limit && clock.rates.cfl > earlier_rate * 1.01;
  }

  std::vector<io::DistributedArray> arrays() override { return joined(solver_.fields().all(), statistics_.arrays()); }

  std::vector<io::DistributedArray> frozen_arrays(io::AsyncWriter& /*writer*/) override {
    std::vector<io::DistributedArray> copies = frozen_state().all();
    if (statistics_.average().samples() == 0) return copies;
    for (const io::DistributedArray& sums : statistics_.arrays()) copies.push_back(frozen(sums));
    return copies;
  }

  io::Tables state() const override {
    io::Tables state{{"step", {static_cast<double>(step())}}};
    for_each_stored(solver_.clock(), [&](const char* name, double value) { state[name] = {value}; });
    statistics_.save(state);
    save_precursor(flow_, solver_.clock().time, state);
    save_solid_files(flow_, state);
    state.insert(places_.begin(), places_.end());
    if (start_.generation > 0) state[generation_key] = {static_cast<double>(start_.generation)};
    for (std::size_t n = 0; n < flow_.scalars.size() && !flow_.initial.earlier_run.empty(); ++n) {
      if (!flow_.scalars[n].is_inherited) state[initial_key(n)] = {1};
    }
    return state;
  }

  io::Tables coordinates() const override {
    io::Tables coordinates = faces_of(flow_.grid);
    coordinates["x_drift"] = {drift()};
    return coordinates;
  }

  void open_output(const Path& folder) override {
    folder_ = folder;
    snapshots_.emplace(folder / "snapshots", faces_of(flow_.grid), wanted_.snapshots.compression);
    for (const auto& series : series_) series->open(folder, resumed_at_);
    if (!context_.ranks().is_root()) return;
    snapshots_->resume(snapshot_fields_.possible());
    remove_averages(folder);
    if (has_solids()) io::replace_file(folder / io::GeometryFile::file_name, geometry().as_json());
  }

  io::Row history_row() override {
    const Clock& clock = solver_.clock();
    const double dt = clock.step > 0 ? clock.dt : next_step(clock, solver_.limits()).allowed_dt;
    return statistics_.history_row(dt);
  }

  void write_snapshot(io::AsyncWriter& writer) override {
    const io::Snapshot snapshot{step(), time(), drift(), snapshot_fields_.take(frozen_state()),
                                context_.ranks().all_gather(solver_.fields().pressure.box)};
    writer.write([this, snapshot, &writer] { snapshots_->add(snapshot, context_.rank(), writer); });
  }

  void write_due_output(io::AsyncWriter& writer) override {
    for (const auto& series : series_) series->write_due(writer);
  }

  void sync_output(io::AsyncWriter& writer) override {
    for (const auto& series : series_) series->sync(writer);
  }

  io::Row write_results(io::AsyncWriter& writer) override { return statistics_.write(folder_, writer); }

  std::vector<std::string> watched_columns() const override {
    std::vector<std::string> columns{"dt", "kinetic_energy", "re_tau", "taylor_reynolds"};
    for (const ScalarModel& scalar : flow_.scalars) columns.push_back(scalar.name + "_nusselt");
    if (has_solids() && !flow_.pipe) columns.push_back(flow_.solids.front().name + "_force_x");
    return columns;
  }

  std::vector<method::BannerLine> banner() const override {
    std::vector<method::BannerLine> banner = flow_banner(flow_, solver_.decomposition());
    constexpr std::size_t most_lines_of_solids = 8;
    for (std::size_t n = 0; has_solids() && n < std::min(geometry().lines.size(), most_lines_of_solids + 1); ++n) {
      banner.push_back(
          {n == 0 ? "solids" : "", n < most_lines_of_solids ? geometry().lines[n] : "and more, in geometry.json"});
    }
    add_unsteady_lines(flow_, banner);
    banner.push_back(statistics_.banner_line());
    banner.push_back({"pressure", solver_.pressure_solver()});
    banner.insert(banner.end(), start_.banner.begin(), start_.banner.end());
    return banner;
  }

  std::string cut() const override { return solver_.decomposition().cut_name(); }
  std::string precision() const override { return flow_.single_precision ? "single" : "double"; }

  std::vector<std::string> warnings() const override {
    std::vector<std::string> warnings = flow_warnings(flow_, solver_.clock().rates.cfl);
    warnings.insert(warnings.end(), start_.warnings.begin(), start_.warnings.end());
    if (start_.symmetry) warnings.push_back(start_.symmetry->message);
    if (has_solids()) std::ranges::copy(geometry().warnings, std::back_inserter(warnings));
    std::ranges::copy(unsteady_warnings_, std::back_inserter(warnings));
    std::ranges::copy(precision_warnings_, std::back_inserter(warnings));
    std::ranges::copy(statistics_.warnings(), std::back_inserter(warnings));
    return warnings;
  }

 private:
  std::string initial_key(std::size_t scalar) const { return "scalar." + flow_.scalars[scalar].name + ".initial"; }
  bool has_solids() const { return !flow_.solids.empty(); }
  const io::GeometryFile& geometry() const { return solver_.solids().description(); }
  double drift() const { return flow_.physics.frame_velocity * time(); }

  /// The step at which a batch ends, which is sooner if a sample or a slice is due.
  Index end_of(const method::StepBatch& batch) const {
    const TimeAverage& average = statistics_.average();
    Index last = std::min(batch.last_step, average.next_step(step(), time()));
    for (const auto& series : series_) last = std::min(last, series->last_step_of_batch(step()));
    const double until = std::min(batch.until_time, average.next_time(time()));
    return step() + steps_before_passing(until, solver_.clock(), solver_.limits(), last - step());
  }

  const DistributedFields& frozen_state() {
    if (!frozen_) frozen_ = frozen(solver_.fields());
    return *frozen_;
  }

  comm::ParallelContext& context_;
  FlowCase flow_;
  StatisticsCase wanted_;
  io::Tables places_ = places_of_series(wanted_);
  std::vector<std::string> precision_warnings_ = single_precision_warnings(flow_);
  std::vector<std::string> unsteady_warnings_ = unsteady_warnings(flow_);
  FlowSolver solver_;
  Statistics statistics_;
  std::vector<std::unique_ptr<OutputSeries>> series_;
  SnapshotFields snapshot_fields_;
  std::optional<DistributedFields> frozen_;  ///< A copy of the present step's fields, once asked for.
  std::optional<Index> resumed_at_;
  double rate_when_last_asked_ = 0;
  StartNotes start_;
  Path folder_;
  std::optional<io::SnapshotSeries> snapshots_;
};

class FlowProblem final : public method::Problem {
 public:
  FlowProblem(FlowCase flow, StatisticsCase statistics) : flow_(std::move(flow)), statistics_(std::move(statistics)) {}

  method::Outline outline() const override {
    const double cells = static_cast<double>(flow_.grid.plane_cells()) * flow_.grid.z.cells();
    return {"flow",
            cells,
            "cell",
            "domain.cells",
            state_bytes(flow_.grid.z.cells()),
            static_cast<int>(flow_.solids.size())};
  }

  method::Layout usable_part_of(const method::Layout& available) const override {
    return usable_ranks(flow_, available);
  }

  double bytes_on_cpu(int rank, const method::Layout& layout) const override {
    const Decomposition decomposition = decompose(flow_, layout);
    const Subdomain part = decomposition.subdomain_of(rank);
    const double being_written = state_bytes(part.z.size()) * part.x.size() / flow_.grid.x.cells();
    return memory_bytes(MemoryTally::On::cpu, decomposition, part) + being_written;
  }

  method::Workload workload(const method::Layout& layout) const override {
    const Decomposition decomposition = decompose(flow_, layout);
    method::Workload workload = flow_workload(flow_, decomposition);
    workload.memory_bytes = memory_bytes(MemoryTally::On::gpu, decomposition, decomposition.subdomain_of(0));
    return workload;
  }

  method::ExpectedDt expected_dt() const override { return estimate_dt(flow_).dt; }
  std::string caveat() const override { return estimate_dt(flow_).caveat; }

  std::vector<Path> input_files() const override {
    const Path& run = flow_.initial.earlier_run;
    std::vector files{run.empty() || flow_.initial.is_from_file ? run : run / "checkpoints",
                      flow_.precursor ? flow_.precursor->folder.parent_path() : Path()};
    std::ranges::transform(flow_.solids, std::back_inserter(files), &SolidModel::file);
    return files;
  }

  io::GeometryFile geometry() const override { return describe_geometry(flow_); }

  io::Tables derived() const override {
    io::Tables tables = faces_of(flow_.grid);
    for (const ScalarModel& scalar : flow_.scalars) {
      for (int axis = 0; axis < 3 && scalar.is_buoyant(); ++axis)
        tables[scalar.name + "_critical_rayleigh"].push_back(critical_rayleigh(flow_, scalar, axis));
    }
    if (find_term(flow_, &TermNeeds::alters_regime)) tables["alters_regime"] = {1};
    if (is_unsteady(flow_)) tables["is_unsteady"] = {1};
    if (flow_.single_precision) tables["rest_speed"] = {single_precision_rest_speed(flow_)};
    return tables;
  }

  std::unique_ptr<method::Method> build(comm::ParallelContext& context) const override {
    if ((flow_.grid.x.cells() + Index{2}) * (flow_.grid.y.cells() + 2) > std::numeric_limits<int>::max()) {
      throw InputError("domain.cells: an x-y plane must have fewer than 2^31 cells");
    }
    return std::make_unique<FlowMethod>(context, flow_, statistics_);
  }

 private:
  /// What the rank with this subdomain allocates on its device.
  double memory_bytes(MemoryTally::On processor, const Decomposition& decomposition, const Subdomain& part) const {
    MemoryTally tally(processor);
    FlowSolver::count_memory(tally, flow_, decomposition);
    Statistics::count_memory(tally, flow_, statistics_, decomposition, part);
    count_output_series_memory(tally, flow_, statistics_, decomposition, part);
    SnapshotFields::count_memory(tally, flow_.grid, part, statistics_.snapshots);
    return tally.bytes();
  }

  /// The bytes of some whole planes in a checkpoint, and in the copy on the host that it is written from.
  double state_bytes(Index planes) const {
    const Index bytes_per_cell = (flow_.transported_fields() + 1) * flow_.bytes_per_number();
    const double cells = static_cast<double>(flow_.grid.plane_cells()) * static_cast<double>(planes);
    return static_cast<double>(bytes_per_cell) * cells + Statistics::stored_bytes(flow_, statistics_, planes);
  }

  FlowCase flow_;
  StatisticsCase statistics_;
};

}  // namespace

std::unique_ptr<method::Problem> make_flow_problem(FlowCase flow, StatisticsCase statistics) {
  return std::make_unique<FlowProblem>(std::move(flow), std::move(statistics));
}

}  // namespace a2::flow
