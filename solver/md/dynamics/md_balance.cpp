// How a solver follows its atoms as they gather or scatter: by the cuts between its bricks, and by its precision.
#include "solver/md/domain/compactness.hpp"
#include "solver/md/dynamics/md_solver.hpp"

namespace a2::md {

bool MdSolver::rebalance() {
  const bool has_new_bricks = balancer_.rebalance(box(), [&] { begin_replay_log(); });
  const bool has_new_precision = !is_compact_ && atoms_are_compact() && set_compactness(true);
  if (has_new_precision) begin_replay_log();
  if (!has_new_bricks && !has_new_precision) return false;
  synchronise(Thermo::summed);
  return true;
}

bool MdSolver::balance_after_resuming() {
  const std::optional<Tensor<double>> saved_virial = constraint_virial();
  if (balancer_.balance().is_known() || !rebalance()) return false;
  if (saved_virial) set_constraint_virial(*saved_virial);
  return true;
}

/// Leaves mixed precision at the very build whose coordinates would be too coarse. The ranks need to ask each other
/// only if their bricks are large enough for that.
void MdSolver::check_compactness() {
  const Bricks& bricks = domain_.bricks();
  double longest_side = 0;
  for (int rank = 0; rank < bricks.size(); ++rank)
    longest_side = std::max(longest_side, bricks.longest_side(bricks.brick_of(rank)));
  if (!is_compact_ || is_compact(md_, longest_side, box().volume()) || atoms_are_compact()) return;
  set_compactness(false);
  balancer_.note_come_apart();
}

/// Atoms count as compact again only well within the limits, so that the precision does not go to and fro.
bool MdSolver::atoms_are_compact() const {
  const double margin = is_compact_ ? 1 : 1.25;
  double longest_side = 0;
  double volume = 0;
  for (const Region& occupied : context_.ranks().all_gather(domain_.occupied())) {
    longest_side = std::max(longest_side, std::ranges::max(occupied.size));
    volume += occupied.volume();
  }
  return is_compact(md_, margin * longest_side, margin * margin * margin * volume);
}

/// Returns whether the precision changes, in which case the neighbour lists are lost.
bool MdSolver::set_compactness(bool is_compact) {
  const bool was_mixed = uses_mixed_precision(md_, std::exchange(is_compact_, is_compact));
  if (uses_mixed_precision(md_, is_compact) == was_mixed) return false;
  device_.wait();
  forces_.reset();
  forces_ = make_forces(context_, md_, domain_, molecules_, controls_.on_device(), is_compact);
  integrator_.use(*forces_);
  if (tuner_) forces_->set_ewald(tuner_->choice().ewald, {{}, tuner_->choice().length, md_.system.periodic});
  return true;
}

Decomposition MdSolver::decomposition() const { return {domain_.layout(), balancer_.balance(), is_compact_}; }

void MdSolver::restore(const Decomposition& saved) {
  if (saved.layout.size() != context_.size()) return;
  domain_.set_layout(saved.layout);
  balancer_.restore(saved.balance);
  set_compactness(saved.is_compact);
}

}  // namespace a2::md
