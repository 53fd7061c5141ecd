#include "solver/flow/halos.hpp"

#include "kernels/device/for_each.hpp"

namespace a2 {
namespace {

bool has_wall_below(const Team& team, const Grid& grid) { return !grid.z.periodic() && team.rank() == 0; }
bool has_wall_above(const Team& team, const Grid& grid) { return !grid.z.periodic() && team.rank() == team.size() - 1; }

Messages halo_messages(const Team& team, const Grid& grid, const Slab& slab) {
  const auto add_plane = [&](std::vector<Message>& messages, int peer, int k) {
    const Triple<double*> plane = slab.velocity.shifted(k).values;
    for (double* component : {plane.u, plane.v, plane.w}) {
      messages.push_back({peer, {component, static_cast<std::size_t>(grid.plane_cells())}});
    }
  };
  const int below = (team.rank() + team.size() - 1) % team.size();
  const int above = (team.rank() + 1) % team.size();

  // Upward messages come first in both lists: on a ring of one or two ranks, `below` and `above` are the same peer.
  Messages messages;
  if (!has_wall_above(team, grid)) add_plane(messages.sends, above, slab.nz - 1);
  if (!has_wall_below(team, grid)) add_plane(messages.receives, below, -1);
  if (!has_wall_below(team, grid)) add_plane(messages.sends, below, 0);
  if (!has_wall_above(team, grid)) add_plane(messages.receives, above, slab.nz);
  return messages;
}

}  // namespace

Halos::Halos(Team& team, const Grid& grid, const Slab& slab)
    : device_(team.device()), plane_cells_(grid.plane_cells()), exchange_(team, halo_messages(team, grid, slab)) {
  const VectorField& velocity = slab.velocity;
  if (has_wall_below(team, grid)) walls_.push_back({velocity, velocity.shifted(-1), slab.physics.low_wall_velocity});
  if (has_wall_above(team, grid)) {
    walls_.push_back({velocity.shifted(slab.nz - 1), velocity.shifted(slab.nz), slab.physics.high_wall_velocity});
  }
}

void Halos::finish() {
  for (const MirrorInWall& wall : walls_) for_each(device_, plane_cells_, wall);
  exchange_.finish();
}

}  // namespace a2
