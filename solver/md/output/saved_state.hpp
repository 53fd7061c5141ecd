// Converts the small parts of an MD run's state to and from a checkpoint's tables. stored_atoms.hpp has the atoms.
#pragma once

#include "io/state/checkpoint.hpp"
#include "solver/md/dynamics/minimiser.hpp"
#include "solver/md/output/saved_records.hpp"

namespace a2::md {

/// Saves the box, the thermostat and the barostat, under names that begin with `prefix`.
void save_extended(io::Tables& state, const std::string& prefix, const ExtendedState& extended);
ExtendedState saved_extended(const io::Tables& state, const std::string& prefix, const Box& first_box);

void save_replay_log(io::Tables& state, const ReplayLog& replay_log);
ReplayLog saved_replay_log(const io::Tables& state, const Box& first_box);

void save_decomposition(io::Tables& state, const Decomposition& decomposition);

/// The bricks that were in use, if the checkpoint has any. Without them a run balances itself anew.
std::optional<Decomposition> saved_decomposition(const io::Tables& state);

void save_ewald_choice(io::Tables& state, const EwaldChoice& choice);

/// The PME parameters that were in use, if the checkpoint has any.
std::optional<EwaldChoice> saved_ewald_choice(const io::Tables& state);

void save_minima(io::Tables& state, const std::map<Index, Minimum>& minima);

/// The results of the minimisations, by stage. `ended` is how many stages have got past theirs.
std::map<Index, Minimum> saved_minima(const io::Tables& state, const std::vector<Stage>& stages, Index ended);

}  // namespace a2::md
