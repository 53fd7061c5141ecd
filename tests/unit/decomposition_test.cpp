#include <gmock/gmock.h>

#include <map>

#include "base/errors.hpp"
#include "kernels/flow/cuda/prediction.hpp"
#include "solver/comm/assignment.hpp"
#include "solver/comm/topology.hpp"
#include "solver/flow/pressure/levels.hpp"
#include "solver/flow/stepping/halo_columns.hpp"
#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

using testing::Each;
using testing::ElementsAre;

comm::Connectivity gpus_in(const std::vector<int>& island_of_rank, const std::string& nccl_obstacle = "") {
  return {static_cast<int>(island_of_rank.size()), true, nccl_obstacle,
          [=](int a, int b) { return island_of_rank[a] == island_of_rank[b]; }};
}

comm::Topology random_topology(Dice& dice) {
  std::vector<int> island_of_rank;
  for (int island = dice.between(1, 6); island > 0; --island) {
    island_of_rank.insert(island_of_rank.end(), dice.between(1, 8), island);
  }
  return {gpus_in(island_of_rank), std::nullopt};
}

flow::Grid grid_of(int nx, int nz, bool is_periodic = true) {
  return {flow::Axis(nx, 1, is_periodic), flow::Axis(1, 1), flow::Axis(nz, 1, is_periodic)};
}

TEST(Decomposition, SubdomainsTileTheGridAndAreNearlyEqual) {
  Dice dice(2);
  for (int trial = 0; trial < 200; ++trial) {
    const comm::Topology topology = random_topology(dice);
    const auto ranks = static_cast<int>(topology.islands().back().end);
    const int fewest_columns = 3 * static_cast<int>(topology.islands().size());
    const flow::Grid grid = grid_of(fewest_columns + dice.between(0, trial), dice.between(3 * ranks, 200));
    const flow::Decomposition decomposition(grid, topology.islands(), trial % 2 == 0 ? flow::Cut::x : flow::Cut::z);
    std::vector<int> owners(grid.cells());
    for (int rank = 0; rank < ranks; ++rank) {
      const auto [x, z] = decomposition.subdomain_of(rank);
      const Index slabs = decomposition.block_of(rank).ranks.size();
      ASSERT_GE(z.size(), std::max<Index>(3, grid.z.cells() / slabs));
      ASSERT_LE(z.size(), grid.z.cells() / slabs + 1);
      ASSERT_GE(x.size(), 3);
      for (Index n = 0; n < x.size() * z.size(); ++n)
        ++owners.at((z.begin + n / x.size()) * grid.x.cells() + x.begin + n % x.size());
    }
    ASSERT_THAT(owners, Each(1));
  }
}

TEST(Decomposition, BlocksAreEqualOrElseOfWidthsThatSuitFfts) {
  const auto widths = [](int nx) {
    const std::vector<Range> islands{{0, 2}, {2, 4}, {4, 6}};
    const flow::Decomposition decomposition(grid_of(nx, 6), islands, flow::Cut::x);
    std::vector<Index> columns(islands.size());
    std::ranges::transform(decomposition.blocks(), columns.begin(),
                           [](const flow::Block& block) { return block.columns.size(); });
    return columns;
  };
  EXPECT_THAT(widths(3000), Each(1000));
  EXPECT_THAT(widths(1024), ElementsAre(352, 336, 336));
  EXPECT_THAT(widths(11), ElementsAre(4, 4, 3));
}

TEST(Decomposition, EveryPlaneOfAGhostColumnArrivesOnceFromItsOwner) {
  Dice dice(8);
  for (int trial = 0; trial < 100; ++trial) {
    const comm::Topology topology = random_topology(dice);
    const flow::Grid grid = grid_of(200, dice.between(24, 60), trial % 2 == 0);
    const flow::Decomposition decomposition(grid, topology.islands(), flow::Cut::x);
    const int rank = dice.between(0, decomposition.ranks() - 1);
    const flow::Subdomain own = decomposition.subdomain_of(rank);
    const auto plane_in_grid = [&](Index k) { return grid.z.periodic() ? (k + grid.z.cells()) % grid.z.cells() : k; };
    std::array arrivals{std::vector<int>(own.z.size() + 2), std::vector<int>(own.z.size() + 2)};
    std::map<int, std::size_t> received_from;
    for (const auto& [peer, side, planes] : flow::ColumnPieces(grid, decomposition, rank).receives) {
      std::vector<flow::ColumnPiece> sent = flow::ColumnPieces(grid, decomposition, peer).sends;
      std::erase_if(sent, [&](const flow::ColumnPiece& piece) { return piece.peer != rank; });
      const flow::ColumnPiece& match = sent.at(received_from[peer]++);
      ASSERT_EQ(match.side, 1 - side);
      ASSERT_EQ(match.planes.size(), planes.size());
      ASSERT_EQ(decomposition.subdomain_of(peer).z.begin + match.planes.begin,
                plane_in_grid(own.z.begin + planes.begin));
      for (Index k = planes.begin; k < planes.end; ++k) ++arrivals[side].at(k + 1);
    }
    for (const int side : {0, 1}) ASSERT_THAT(arrivals[side], Each(grid.is_cut(own, side) ? 1 : 0));
  }
}

TEST(Decomposition, EveryLineOfEveryPartitionReachesItsSolverOnce) {
  Dice dice(3);
  for (int trial = 0; trial < 100; ++trial) {
    const flow::Decomposition decomposition(grid_of(1, 200), random_topology(dice).islands(), flow::Cut::z);
    const Index lines = dice.between(2, 200);
    for (int rank = 0; rank < decomposition.ranks(); ++rank) {
      for (const flow::Level& level : flow::levels_along_z(rank, decomposition, lines)) {
        const Range own = level.solved_by(rank);
        std::vector<int> arrivals(level.partitions() * own.size());
        for (const flow::Route& route : flow::routes_of(rank, level)) {
          if (route.solver != rank) continue;
          for (Index n = route.lines.begin; n < route.lines.end; ++n)
            ++arrivals.at(route.partition * own.size() + n - own.begin);
        }
        ASSERT_THAT(arrivals, Each(1));
      }
    }
  }
}

TEST(Decomposition, ThePressureSolveSendsUnderFourPlanesBetweenTwoIslands) {
  Dice dice(4);
  constexpr Index lines = 100'000;
  for (int trial = 0; trial < 100; ++trial) {
    const comm::Topology topology = random_topology(dice);
    const flow::Decomposition decomposition(grid_of(1, 200), topology.islands(), flow::Cut::z);
    std::map<std::pair<std::size_t, std::size_t>, Index> sent;
    for (int rank = 0; rank < decomposition.ranks(); ++rank) {
      for (const flow::Level& level : flow::levels_along_z(rank, decomposition, lines)) {
        for (const flow::Route& route : flow::routes_of(rank, level)) {
          // Two right-hand sides go to the solver, and two pressures come back.
          const int other = route.holder == rank ? route.solver : route.holder;
          sent[{topology.island_index(rank), topology.island_index(other)}] += 2 * route.lines.size();
        }
      }
    }
    for (const auto& [between, numbers] : sent) {
      if (between.first == between.second) continue;
      ASSERT_LT(numbers, 4 * lines);
    }
  }
}

TEST(Decomposition, BetweenEqualIslandsEachRankTradesOnlyWithThoseInItsOwnPlace) {
  Dice dice(9);
  for (int trial = 0; trial < 100; ++trial) {
    const Index size = dice.between(1, 16);
    std::vector<Range> islands(dice.between(2, 8));
    for (Index n = 0; n < std::ssize(islands); ++n) islands[n] = {n * size, (n + 1) * size};
    const flow::Level level(islands, dice.between(200, 9999));
    const std::vector<flow::Route> routes =
        flow::routes_of(dice.between(0, static_cast<int>(islands.back().end) - 1), level);
    ASSERT_EQ(routes.size(), 2 * islands.size() - 1);
    for (const flow::Route& route : routes) ASSERT_EQ(route.holder % size, route.solver % size);
  }
}

TEST(Decomposition, GpuThreadsCoverEachCellOnce) {
  Dice dice(5);
  for (int trial = 0; trial < 200; ++trial) {
    const auto axis = [&](int most) { return flow::Axis(dice.between(1, most), 1, dice.between(0, 1) == 0); };
    const flow::FlowModel model{{axis(1 << dice.between(0, 10)), axis(1 << dice.between(0, 5)), axis(40)}};
    const flow::Subdomain whole = model.grid.whole();
    const flow::SlabCells slab = flow::cells_of(model, {trial % 2 == 0 ? whole.x : Range{0, ceil_div(whole.x.end, 2)},
                                                        trial % 3 == 0 ? whole.z : Range{0, ceil_div(whole.z.end, 2)}});
    const GpuSize gpu{dice.between(1, 100), Index{1} << dice.between(10, 25)};
    const flow::PredictionTiling prediction(model, slab, gpu);
    std::vector<int> visits(Index{slab.nx} * slab.ny * slab.nz);
    for (const flow::Tiling& tiling :
         {flow::tile_cells(slab, flow::Cells::edges, gpu), flow::tile_cells(slab, flow::Cells::interior, gpu),
          prediction.ahead, prediction.outer}) {
      for (int n = 0; n < tiling.blocks() * flow::tile_threads; ++n) {
        const flow::Tile tile = tiling.tile(n / flow::tile_threads);
        const int i = tile.i + n % (1 << tile.log2_width);
        const int j = tile.j + (n % flow::tile_threads >> tile.log2_width);
        if (i < tile.begin_i || i >= tile.end_i || j >= tile.end_j) continue;
        for (Index k = tile.first_plane; k < tile.end_plane; ++k) ++visits.at((k * slab.ny + j) * slab.nx + i);
      }
    }
    ASSERT_THAT(visits, Each(2)) << slab.nx << " x " << slab.ny << " x " << slab.nz;  // To correct, and to predict.
  }
}

TEST(Transports, AreChosenForEachPair) {
  const comm::Topology mixed(gpus_in({0, 0, 1, 1, 2}), std::nullopt);
  EXPECT_THAT(mixed.islands(), ElementsAre(Range{0, 2}, Range{2, 4}, Range{4, 5}));
  EXPECT_EQ(mixed.between(2, 3), comm::TransportKind::peer);
  EXPECT_EQ(mixed.between(1, 2), comm::TransportKind::nccl);
  EXPECT_EQ(mixed.transport_names(), "peer+nccl");
  EXPECT_EQ(comm::Topology(gpus_in({0, 0, 1}, "no NCCL"), std::nullopt).transport_names(), "peer+mpi");
  EXPECT_EQ(comm::Topology(gpus_in({0, 0, 1}), comm::TransportKind::nccl).transport_names(), "nccl");
  EXPECT_THROW(comm::Topology(gpus_in({0, 0, 1}), comm::TransportKind::peer), InputError);
  EXPECT_THROW(comm::Topology(gpus_in({0, 1}, "no NCCL"), comm::TransportKind::nccl), InputError);
}

std::vector<std::pair<int, int>> ranks_and_gpus(const std::vector<comm::Worker>& workers) {
  std::vector<std::pair<int, int>> pairs;
  pairs.reserve(workers.size());
  for (const comm::Worker& worker : workers) pairs.emplace_back(worker.rank, worker.gpu ? worker.gpu->front() : -1);
  return pairs;
}

TEST(Assignment, GivesEachGpuItsRanksNodeByNode) {
  using testing::Pair;
  // Two nodes of two GPUs, with ranks dealt to them in turn.
  std::vector<comm::Candidate> dealt(6);
  for (int rank = 0; rank < 6; ++rank) {
    dealt[rank] = rank % 2 == 0 ? comm::Candidate{0, {GpuId{1}, GpuId{2}}} : comm::Candidate{1, {GpuId{3}, GpuId{4}}};
  }
  EXPECT_THAT(ranks_and_gpus(comm::assign_workers(dealt, 1)),
              ElementsAre(Pair(0, 1), Pair(2, 2), Pair(1, 3), Pair(3, 4)));
  const std::vector<Range> nodes{{0, 3}, {3, 6}};
  EXPECT_THAT(ranks_and_gpus(comm::first_of_islands(comm::assign_workers(dealt, 2), nodes, {{0, 3}})),
              ElementsAre(Pair(0, 1), Pair(2, 1), Pair(4, 2)));
  EXPECT_THAT(ranks_and_gpus(comm::first_of_islands(comm::assign_workers(dealt, 0), nodes, {{0, 2}, {2, 3}})),
              ElementsAre(Pair(0, -1), Pair(2, -1), Pair(1, -1)));

  // Slurm shows each rank one GPU, or none.
  const std::vector<comm::Candidate> confined{{0, {}}, {0, {GpuId{2}}}, {0, {GpuId{2}}}, {0, {GpuId{1}}}};
  EXPECT_THAT(ranks_and_gpus(comm::assign_workers(confined, 1)), ElementsAre(Pair(1, 2), Pair(3, 1)));
}

}  // namespace
}  // namespace a2::test
