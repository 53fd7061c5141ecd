#include "solver/md/analysis/stage_samples.hpp"

#include <fmt/core.h>

#include "solver/md/analysis/thermodynamics.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {
namespace {

/// Adds the mass density in g/cm^3, for each result of the number density. Reduced units have none.
void add_mass_density(const MdCase& md, io::Row& results) {
  if (md.units.name == "lj") return;
  const std::vector<double> counts = md.system.count_by_type();
  const double mean_mass = std::inner_product(counts.begin(), counts.end(), md.masses.begin(), 0.0) / md.system.size();
  for (const auto& [name, value] : io::Row(results)) {
    if (name.starts_with("number_density"))
      results.push_back({"mass" + name.substr(name.find('_')), value * mean_mass / daltons_per_cubic_angstrom});
  }
}

}  // namespace

StageSamples::StageSamples(const MdCase& md, Range stages, TimeOrigins* origins)
    : md_(md), stages_(stages), observables_(make_observables(md, md.stages[stages.begin], origins)) {}

std::string StageSamples::label() const {
  return stages_.size() == 1 ? std::to_string(stages_.end) : fmt::format("{}to{}", stages_.begin + 1, stages_.end);
}

bool StageSamples::is_due_at(Index step) const {
  return step % md_.averaging.every == 0 ||
         std::ranges::any_of(observables_, [&](const auto& observable) { return observable->is_due_at(step); });
}

bool StageSamples::needs_thermo_at(Index step) const {
  const auto needs_it = [&](const auto& observable) {
    return observable->needs_thermo() && observable->is_due_at(step);
  };
  return step % md_.averaging.every == 0 || std::ranges::any_of(observables_, needs_it);
}

void StageSamples::sample(MdSolver& solver, Index step, double time) {
  if (step % md_.averaging.every == 0) {
    if (thermodynamic_samples() == 0) averaging_began_ = time;
    io::Row history = thermodynamics(md_, md_.stages[stages_.begin], solver.controls());
    add_loading(history, md_, solver);
    averages_.add(averaged_quantities(md_, history));
  }
  for (const auto& observable : observables_) {
    if (observable->is_due_at(step)) averages_.add(observable->sample(solver, time));
  }
}

io::Row StageSamples::results(const io::Row& now) const {
  io::Row results = thermodynamic_samples() == 0 && !now.empty() ? averaged_quantities(md_, now) : io::Row();
  for (const std::string& name : averaged_names(md_)) averages_.report(name, results);
  add_mass_density(md_, results);
  for (const auto& observable : observables_)
    std::ranges::copy(observable->results(averages_), std::back_inserter(results));
  results.push_back({"samples", thermodynamic_samples()});
  return results;
}

void StageSamples::write(const Path& folder) const {
  for (const auto& observable : observables_) {
    for (const auto& [file_name, rows] : observable->tables()) {
      if (rows.empty()) continue;
      std::filesystem::create_directories(folder);
      io::write_table(folder / file_name, rows);
    }
  }
}

std::vector<std::string> StageSamples::shortfalls() const {
  std::vector<std::string> shortfalls;
  if (thermodynamic_samples() == 0)
    shortfalls.emplace_back("there are no averages, since statistics.every fell on no measured step.");
  for (const auto& observable : observables_) {
    if (std::string shortfall = observable->shortfall(averages_); !shortfall.empty())
      shortfalls.push_back(std::move(shortfall));
  }
  return shortfalls;
}

io::Tables StageSamples::saved() const {
  io::Tables state;
  averages_.save(state);
  if (averaging_began_) state[method::Averaging::beginning_key] = {*averaging_began_};
  for (const auto& observable : observables_) observable->save(state);
  return state;
}

void StageSamples::restore(const io::Tables& state) {
  averages_.restore(state);
  averaging_began_ = method::Averaging::beginning_in(state);
  for (const auto& observable : observables_) observable->restore(state);
}

}  // namespace a2::md
