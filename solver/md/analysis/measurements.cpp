#include "solver/md/analysis/measurements.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "solver/md/analysis/radial_distribution.hpp"
#include "solver/md/output/saved_records.hpp"
#include "solver/md/protocol/stage_clock.hpp"

namespace a2::md {
namespace {

/// The stages that one `StageSamples` covers, as a checkpoint lists them.
struct SavedStages {
  double begin, end;
};

}  // namespace

Measurements::Measurements(comm::ParallelContext& context, const MdCase& md)
    : md_(md), origins_(md.measures_diffusion() ? std::make_unique<TimeOrigins>(context, md) : nullptr) {
  for (Index stage = 0; stage < std::ssize(md.stages); ++stage)
    unsampled_.emplace_back(md, Range{stage, stage + 1}, origins_.get());
}

/// A stage that measured while it was the last keeps its results when the run gains another.
bool Measurements::has_several_stages() const {
  const auto has_stopped = [&](const StageSamples& samples) { return !md_.stages[samples.stages().begin].measures; };
  return std::ranges::count(md_.stages, true, &Stage::measures) + std::ranges::count_if(sampled_, has_stopped) > 1;
}

void Measurements::count_memory(MemoryTally& tally, const MdCase& md, int ranks) {
  if (md.measures_diffusion()) TimeOrigins::count_memory(tally, md.system, ranks);
  for (const Stage& stage : md.stages) {
    if (md.rdf && stage.measures) RadialDistribution::count_memory(tally, md);
  }
}

bool Measurements::are_precise_enough() const {
  return has_samples() && sampled_.back().averages().meets(md_.averaging.goal) &&
         std::none_of(md_.stages.begin() + sampled_.back().stages().end, md_.stages.end(),
                      [](const Stage& later) { return later.measures; });
}

bool Measurements::needs_thermo_at(Index step, double time, Index stage) const {
  return is_on(time, stage) && unsampled_[stage].needs_thermo_at(step);
}

bool Measurements::samples_at(Index step, double time, Index stage) const {
  return is_on(time, stage) && unsampled_[stage].is_due_at(step);
}

void Measurements::sample(MdSolver& solver, Index step, double time, Index stage) {
  if (!has_samples() || sampled_.back().stages().begin != stage)
    sampled_.emplace_back(md_, Range{stage, stage + 1}, origins_.get());
  sampled_.back().sample(solver, step, time);
}

io::Row Measurements::results(const io::Row& now) const {
  if (!has_samples()) return unsampled_.front().results(now);
  io::Row results = sampled_.back().results(now);
  if (!has_several_stages()) return results;
  for (const StageSamples& samples : sampled_) {
    for (const auto& [name, value] : samples.results({}))
      results.push_back({fmt::format("stage{}_{}", samples.label(), name), value});
  }
  return results;
}

void Measurements::write(const Path& folder) const {
  if (has_samples()) sampled_.back().write(folder);
  if (!has_several_stages()) return;
  for (const StageSamples& samples : sampled_) samples.write(folder / "stages" / samples.label());
}

std::vector<std::string> Measurements::warnings(Index stage) const {
  if (!has_samples()) return {"no samples were taken, so the results are of the last step only."};
  std::vector<std::string> warnings;
  for (Index n = 0; n <= stage; ++n) {
    const auto is_of_stage = [&](const StageSamples& samples) { return samples.stages().contains(n); };
    if (md_.stages[n].measures && std::ranges::none_of(sampled_, is_of_stage))
      warnings.push_back(fmt::format("stage {} is to measure, but no sample fell in it.", n + 1));
  }
  for (const StageSamples& samples : sampled_) {
    if (const Range pooled = samples.stages(); pooled.size() > 1) {
      warnings.push_back(
          fmt::format("an earlier release pooled the samples of stages {} to {}. They are kept apart from later ones.",
                      pooled.begin + 1, pooled.end));
    }
    for (const std::string& shortfall : samples.shortfalls())
      warnings.push_back(has_several_stages() ? fmt::format("in stage {}, {}", samples.label(), shortfall) : shortfall);
  }
  return warnings;
}

std::vector<io::DistributedArray> Measurements::arrays() {
  if (!origins_) return {};
  return {origins_->array()};
}

/// What the names of the n-th sampled stage's tables begin with. Those of the latest have no prefix.
std::string Measurements::prefix_in_checkpoint(std::size_t n) const {
  return n + 1 == sampled_.size() ? "" : fmt::format("stage{}.", sampled_[n].label());
}

void Measurements::save(io::Tables& state) const {
  if (!has_samples()) return;
  md_.averaging.save(state);
  std::vector<SavedStages> stages;
  for (std::size_t n = 0; n < sampled_.size(); ++n) {
    stages.push_back({static_cast<double>(sampled_[n].stages().begin), static_cast<double>(sampled_[n].stages().end)});
    for (const auto& [name, values] : sampled_[n].saved()) state[prefix_in_checkpoint(n) + name] = values;
  }
  state["sampled_stages"] = list_of(stages);
}

void Measurements::restore(const io::Tables& state, double now) {
  if (!md_.averaging.continues(state, now)) return;
  if (const auto listed = state.find("sampled_stages"); listed != state.end()) {
    for (const auto& [begin, end] : records_in<SavedStages>(listed->second))
      sampled_.emplace_back(md_, Range{static_cast<Index>(begin), static_cast<Index>(end)}, origins_.get());
  } else {
    sampled_.emplace_back(md_, pooled_stages(state, now), origins_.get());
  }
  for (std::size_t n = 0; n < sampled_.size(); ++n) {
    const std::string prefix = prefix_in_checkpoint(n);
    io::Tables own;
    for (const auto& [name, values] : state) {
      if (name.starts_with(prefix)) own[name.substr(prefix.size())] = values;
    }
    sampled_[n].restore(own);
  }
}

void Measurements::refuse_uneven_origins(const io::Tables& state) const {
  const SavedClock saved(state);
  const auto times = state.find("diffusion.times");
  const bool has_origins =
      origins_ && times != state.end() && !times->second.empty() && times->second.front() != saved.time;
  const bool correlates = state.contains("viscosity.recent") || state.contains("conductivity.recent");
  if (!has_origins && !correlates) return;
  const bool is_sampling = records_in<SavedStages>(state.at("sampled_stages")).back().end > saved.stage;
  if (md_.averaging.start > saved.time || !is_sampling) return;
  throw InputError(fmt::format(
      "this run is measuring {}, whose time origins another time.dt would space unevenly. Keep time.dt = {}, or "
      "begin new averages with a statistics.start after {}",
      has_origins ? "diffusion" : "a Green-Kubo integral", saved.dt, saved.time));
}

/// The stages of a checkpoint that does not list them. It has one set of samples, from all that had measured so far.
Range Measurements::pooled_stages(const io::Tables& state, double now) const {
  const SavedClock saved(state);
  Range pooled{0, 1};
  bool has_begun = false;
  for (Index n = 0, begin = 0; n < std::ssize(md_.stages) && (n == 0 || begin < saved.step);
       begin += md_.stages[n++].steps) {
    if (!md_.stages[n].measures) continue;
    pooled = {has_begun ? pooled.begin : n, n + 1};
    has_begun = now - saved.dt * static_cast<double>(saved.step - begin - md_.stages[n].steps) >= md_.averaging.start;
  }
  return pooled;
}

}  // namespace a2::md
