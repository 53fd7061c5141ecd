#include "solver/flow/statistics/statistics.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/state/snapshots.hpp"
#include "solver/flow/case/single_precision.hpp"
#include "solver/flow/solids/results/radial_profiles.hpp"
#include "solver/flow/solids/results/solid_results.hpp"
#include "solver/flow/statistics/round_off.hpp"
#include "solver/flow/statistics/streamwise/streamwise.hpp"
#include "solver/flow/statistics/transfer/moving_means.hpp"

namespace a2::flow {
namespace {

std::vector<int> axes_with_spectra(const Grid& grid, const StatisticsCase& wanted) {
  std::vector<int> axes;
  for (const int axis : {0, 1}) {
    if (!wanted.planes_with_spectra.empty() && has_spectra(grid.axis(axis))) axes.push_back(axis);
  }
  return axes;
}

/// The values of the keys that decide what is averaged, as a checkpoint stores them.
io::Tables choices_in(const StatisticsCase& wanted) {
  const auto number = [](bool flag) { return flag ? 1.0 : 0.0; };
  return {{"statistics.over", {number(wanted.over.x), number(wanted.over.y)}},
          {"statistics.budget", {number(wanted.has_budget)}},
          {"statistics.shell_spectrum", {number(wanted.has_shell_spectrum)}},
          {"statistics.spectra", {wanted.planes_with_spectra.begin(), wanted.planes_with_spectra.end()}}};
}

/// Whether a series' error bar applies to a result. The result follows from the averaged fields, but the series holds
/// its value in each sample alone. Those values miss what the plane means' change in time adds to a variance, and say
/// nothing of a result that lies outside their scatter.
bool represents(const method::BlockAverage& series, double result) {
  constexpr double round_off = 1e-9;
  return std::abs(result - series.mean()) <= 2 * series.standard_deviation() + round_off * std::abs(result);
}

}  // namespace

Statistics::Statistics(comm::ParallelContext& context, const FlowCase& flow, const StatisticsCase& wanted,
                       FlowSolver& solver)
    : context_(context),
      flow_(flow),
      wanted_(wanted),
      solver_(solver),
      sampler_(context, flow, solver, wanted.has_budget),
      results_(results_of(flow, wanted.has_budget)),
      average_(wanted.averaging),
      bounds_(context, flow, solver),
      shedding_(flow) {
  for (const int axis : axes_with_spectra(flow.grid, wanted))
    spectra_.emplace_back(context, flow.grid, solver, axis, wanted.planes_with_spectra);
  if (LocalMeans::are_kept(wanted)) local_means_.emplace(context, flow, solver, wanted.over);
  if (wanted.has_shell_spectrum) shell_spectrum_.emplace(context, flow.grid, solver);
}

void Statistics::count_memory(MemoryTally& tally, const FlowCase& flow, const StatisticsCase& wanted,
                              const Decomposition& decomposition, const Subdomain& part) {
  Sampler::count_memory(tally, flow, decomposition, part, wanted.has_budget);
  ScalarBounds::count_memory(tally, flow);
  for (const int axis : axes_with_spectra(flow.grid, wanted))
    Spectra::count_memory(tally, flow.grid, axis, decomposition, part);
  if (LocalMeans::are_kept(wanted)) LocalMeans::count_memory(tally, flow, wanted.over, decomposition, part);
  if (wanted.has_shell_spectrum) ShellSpectrum::count_memory(tally, flow.grid, decomposition.ranks(), part);
}

double Statistics::stored_bytes(const FlowCase& flow, const StatisticsCase& wanted, Index planes) {
  if (!wanted.averaging) return 0;
  Index in_plane = 0;
  for (const int axis : axes_with_spectra(flow.grid, wanted))
    in_plane += io::row_size(Spectra::shape_of_sums(flow.grid, axis));
  if (LocalMeans::are_kept(wanted)) in_plane += io::row_size(LocalMeans::shape_of_sums(flow, wanted.over));
  return sizeof(double) * static_cast<double>(in_plane) * static_cast<double>(planes);
}

const Sample& Statistics::now(Detail detail) {
  if (!now_.empty() && detail <= detail_now_) return now_;
  now_ = sampler_.measure(detail);
  detail_now_ = detail;
  add_moving_means(flow_, now_);
  if (shell_spectrum_ && detail == Detail::full) now_[shells_table.name] = shell_spectrum_->measure();
  return now_;
}

void Statistics::start() {
  const Sample& sample = now(Detail::history);
  bounds_.note_initial_field(sample);
  const FlowAnalysis analysis(flow_, sample);
  if (flow_.physics.holds_bulk_velocity) note_imbalances(analysis);
  constexpr double round_off = 1e-10;
  if (analysis.injected_power < round_off * flow_.term_parameters.get<ForcedBand>().power) {
    throw InputError(
        "forcing.wavenumbers: the initial field has next to no energy in this band, and the force is in proportion to "
        "the velocity there. Give initial.spectrum or initial.noise");
  }
}

void Statistics::note_imbalances(const FlowAnalysis& analysis) {
  imbalances_.clear();
  for (const HeatTransfer& heat : analysis.heat) {
    if (const std::optional<std::string> warning = heat.imbalance()) imbalances_.push_back(*warning);
  }
}

Sample Statistics::means() {
  Sample means = average_.means();
  means.merge(Sample(now(Detail::full)));
  for (const ScalarModel& scalar : flow_.scalars) {  // An earlier release's averages keep their own variances.
    if (const std::string name = about_mean_table(scalar).name; average_.samples_without(name) > 0) means.erase(name);
  }
  if (average_.samples_without(bulk_squared_table.name) > 0) means.erase(bulk_squared_table.name);
  return means;
}

void Statistics::wait_for(Index step, bool reports) {
  now_.clear();
  const bool is_sampled = average_.is_due(step, solver_.clock().time);
  constexpr Index most_unchecked_steps = 100;
  if (reports || is_sampled || (!flow_.scalars.empty() && step >= measured_step_ + most_unchecked_steps)) {
    measured_step_ = step;
    now(is_sampled ? Detail::full : Detail::history);
  } else {
    solver_.wait();
  }
}

void Statistics::check_scalars() const {
  if (now_.empty()) return;
  for (const ScalarModel& scalar : flow_.scalars) {
    if (std::ranges::all_of(now_.at(scalar_table(scalar).name), [](double mean) { return std::isfinite(mean); }))
      continue;
    throw SimulationError(
        fmt::format("scalar.{} is no longer finite at step {} (time {:g}). Likely cause: {}.", scalar.name,
                    solver_.clock().step, solver_.clock().time,
                    flow_.stepping.fixed_dt > 0
                        ? "time.dt is too long for its diffusivity or for the flow. Lower it, or leave it out"
                        : "its source or boundary values are too large, or time.cfl is too high"));
  }
}

io::Row Statistics::history_row(double dt) {
  const FlowAnalysis analysis(flow_, now(Detail::history));
  io::Row row{{"dt", dt},
              {"kinetic_energy", analysis.profiles.kinetic_energy()},
              {"max_divergence", analysis.profiles.max_divergence()},
              {"cfl", dt * solver_.clock().rates.cfl}};
  std::ranges::copy(history_of(flow_, analysis), std::back_inserter(row));
  return row;
}

void Statistics::sample_if_due() {
  const Clock& clock = solver_.clock();
  if (!average_.is_due(clock.step, clock.time)) return;
  const Sample& sample = now(Detail::full);
  bounds_.add(sample);
  shedding_.add(clock.time, sample);
  add_on_device(clock.allowed_dt);
  average_.add(sample, clock.time, clock.allowed_dt, evaluate(results_, {flow_, sample}));
}

bool Statistics::is_precise_enough() const {
  if (!wanted_.averaging) return false;
  const std::optional<method::PrecisionGoal>& goal = wanted_.averaging->goal;
  if (!goal || !average_.series().meets(goal)) return false;
  const Sample means = average_.means();
  if (!has_gradients(means)) return true;  // An earlier release took every sample, and ended the run.
  const Result& result = *std::ranges::find(results_, goal->result, &Result::name);
  return represents(average_.series().of(result.name), result.value({flow_, means}));
}

void Statistics::add_on_device(double weight) {
  const auto add = [&](auto& sums) {
    if (average_.samples() == 0) sums.clear();
    sums.add(weight);
  };
  for (Spectra& spectra : spectra_) add(spectra);
  if (local_means_) add(*local_means_);
}

std::vector<io::DistributedArray> Statistics::arrays() const {
  std::vector<io::DistributedArray> arrays;
  if (local_means_) arrays.push_back(local_means_->array());
  for (const Spectra& spectra : spectra_) arrays.push_back(spectra.array());
  return arrays;
}

void Statistics::save(io::Tables& state) const {
  average_.save(state);
  bounds_.save(state);
  if (average_.samples() == 0) return;
  shedding_.save(state);
  state.merge(choices_in(wanted_));
}

void Statistics::restore(const io::Tables& state, double now) {
  average_.restore(state, now);
  bounds_.restore(state, average_.samples() > 0);
  if (average_.samples() == 0) return;
  shedding_.restore(state);
  const io::Tables usual = choices_in({});
  for (const auto& [key, choice] : choices_in(wanted_)) {
    if (choice == (state.contains(key) ? state : usual).at(key)) continue;
    throw InputError(fmt::format(
        "{}: this run's averages began with another value. Keep that, or begin new averages with a statistics.start "
        "after {}",
        key, now));
  }
}

io::Row Statistics::write(const Path& folder, io::AsyncWriter& writer) {
  has_results_ = true;
  const bool has_samples = average_.samples() > 0;
  const double weight = has_samples ? average_.weight() : 1;
  if (!has_samples) add_on_device(weight);
  const Sample averages = means();
  const FlowAnalysis analysis(flow_, averages);
  note_imbalances(analysis);

  const auto write_on_root = [&](const std::string& name, std::vector<io::Row> table) {
    if (context_.ranks().is_root())
      writer.write([path = folder / (name + ".csv"), rows = std::move(table)] { io::write_table(path, rows); });
  };
  write_on_root("profiles", analysis.table());
  if (analysis.budget) write_on_root("budget", analysis.budget->table());
  for (const Spectra& spectra : spectra_) write_on_root(spectra.name(), spectra.table(weight, analysis.profiles));
  if (shell_spectrum_) {
    write_on_root("shell_spectrum",
                  shell_spectrum_->table(shells_table.rows(averages), shells_table.rows(now(Detail::full))));
  }
  if (local_means_) local_means_->write(folder, weight, writer);
  if (!wanted_.over.x && wanted_.over.y && !walls_along_stream(flow_).empty())
    write_on_root("streamwise", streamwise_table(flow_, means(), local_means_->sections(weight)));

  if (flow_.pipe && wanted_.over.x && !wanted_.over.y) {
    write_on_root("radial",
                  radial_table(flow_, local_means_->sections(weight), pipe_friction_velocity(flow_, analysis)));
  }
  io::Row results;
  for (const auto& [name, value] : evaluate(results_, analysis)) {
    if (name == "driving_pressure_gradient" && value == 0) continue;  // No step of this release has measured it.
    results.push_back({name, value});
    if (represents(average_.series().of(name), value)) average_.series().report_error(name, results);
  }
  // This is itself a measure of the sampling error, so it has no error bar.
  if (analysis.budget && analysis.budget->peak_source() > 0)
    results.push_back({"budget_residual", analysis.budget->largest_residual() / analysis.budget->peak_source()});
  if (!flow_.solids.empty()) results.push_back({"fluid_volume", solver_.solids().fluid_volume()});
  if (!flow_.solids.empty() && has_samples) {
    std::ranges::copy(shedding_.results(solver_.solids(), analysis.profiles.bulk_velocity()),
                      std::back_inserter(results));
  }
  std::ranges::copy(bounds_.results(now(Detail::history)), std::back_inserter(results));
  if (flow_.single_precision) round_off_ = round_off_shares(flow_, analysis, solver_.clock());
  std::ranges::copy(round_off_, std::back_inserter(results));
  results.push_back({"samples", static_cast<double>(average_.samples())});
  return results;
}

method::BannerLine Statistics::banner_line() const {
  const std::optional<method::Averaging>& averaging = wanted_.averaging;
  if (!averaging) return {"statistics", "of the last step only"};
  return {"statistics", fmt::format("every {} from time {:g}", count_of(averaging->every, "step"), averaging->start)};
}

std::vector<std::string> Statistics::warnings() const {
  std::vector<std::string> warnings = imbalances_;
  if (const Index missed = average_.samples_without(gradients_table.name); missed > 0) {
    warnings.push_back(fmt::format(
        "An earlier release took the first {} of these averages. The dissipation, gradients, local wall stresses and "
        "scalars' extremes and diffusive fluxes are of later samples only, or without any, of the last step.",
        count_of(missed, "sample")));
  }
  if (has_results_ && wanted_.averaging && average_.samples() == 0)
    warnings.emplace_back("no samples were taken, so the results are of the last step only.");
  for (const auto& [name, share] : round_off_) {
    if (share <= tolerable_round_off) continue;
    warnings.push_back(
        fmt::format("{} is {:.2g}: that share of the field's variation may be round-off, since a step changes it by "
                    "little beside its size or the forces. Run again with flow.precision = \"double\", or run on "
                    "with that if the flow is steady or turbulent.",
                    name, share));
  }
  return warnings;
}

void remove_averages(const Path& folder) {
  for (const char* name : {"budget.csv", "spectra_x.csv", "spectra_y.csv", "shell_spectrum.csv", "sections.csv",
                           "streamwise.csv", "radial.csv"})
    std::filesystem::remove(folder / name);
  io::remove_snapshots(folder / "mean");
}

}  // namespace a2::flow
