// The spatial decomposition of uneven systems, against a count over all pairs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/md/atoms/pair_counts.hpp"
#include "solver/md/domain/load_balancer.hpp"
#include "tests/parallel/md/md_run.hpp"
#include "tests/support/uneven_systems.hpp"

namespace a2::test {
namespace {

using md::operator-;  // NOLINT(misc-unused-using-decls): clang-tidy does not see an operator's uses.

/// The atoms within the cutoff of a point. The box must be two cutoffs wide.
Index neighbours_of(const Xyz& position, const UnevenSystem& system) {
  return std::ranges::count_if(system.positions, [&](const Xyz& other) {
    const Xyz separation = system.box.minimum_image(other - position);
    return md::dot(separation, separation) < 2.5 * 2.5;
  });
}

/// Each atom's neighbours, itself included.
std::vector<Index> neighbours_in(const UnevenSystem& system) {
  std::vector<Index> neighbours;
  neighbours.reserve(system.positions.size());
  for (const Xyz& position : system.positions) neighbours.push_back(neighbours_of(position, system));
  return neighbours;
}

md::MdCase case_of(const UnevenSystem& system) {
  const ScratchFolder folder;
  system.write(folder.path() / "atoms.data");
  io::CaseFile file(folder.path() / "case.toml", UnevenSystem::case_text, {"time={dt=0.005}"});
  md::MdCase md = md::read_md_case(file);
  file.finish();
  return md;
}

/// A domain and its balancer, without forces.
class Decomposed {
 public:
  Decomposed(comm::ParallelContext& context, const UnevenSystem& system)
      : context_(context),
        device_(context.device()),
        md_(case_of(system)),
        box_(system.box),
        box_on_device_(device_, "the box", std::span(&box_, 1)),
        domain_(context, md_, box_on_device_.data()),
        balancer_(context, md_, domain_) {}

  void load(const UnevenSystem& system, const md::BrickLayout& layout) {
    const Range share = even_share(std::ssize(system.positions), context_.size(), context_.rank());
    domain_.set_layout(layout);
    domain_.load(box_, share.size(), [&](Index n) {
      return md::LoadedAtom{{system.positions[share.begin + n], {}, {share.begin + n, 0, 0, {}}, {}, {}, {}}, {}};
    });
    rebuild();
  }
  void load(const UnevenSystem& system) { load(system, {md::choose_bricks(context_.size(), box_.lengths())}); }

  /// Puts the atoms where a system has them, however far that is.
  void move_to(const UnevenSystem& system) {
    std::vector<Xyz> positions;
    for (const Index index : order()) positions.push_back(system.positions[index]);
    if (!positions.empty())
      device_.copy(domain_.atoms().columns.position, positions.data(), positions.size() * sizeof(Xyz));
    device_.wait();
    rebuild();
  }

  bool rebalance() {
    return balancer_.rebalance(box_, [&] { rebuild(); });
  }
  double imbalance() const { return balancer_.balance().imbalance; }
  const md::BrickLayout& layout() const { return domain_.layout(); }

  /// The indices of this rank's atoms, in sorted order.
  std::vector<Index> order() const {
    std::vector<Index> indices;
    for (const md::Identity& identity : download(device_, domain_.atoms().columns.identity, domain_.atoms().count))
      indices.push_back(identity.index);
    return indices;
  }

  /// Each atom's neighbours as its owner finds them in the bins, by index.
  std::vector<Index> neighbours() const {
    const Index count = domain_.atoms().count;
    const Buffer<md::LoadSample> samples(device_, "the samples", count);
    const Buffer<Index> total(device_, "their total", 1);
    for_each(device_, count,
             md::SamplePairs{search(2.5), domain_.ghosts(), domain_.sorted_ghosts().order.data(), 2.5,
                             md::Sampling{count, 1}, total.data(), samples.data()});
    const std::vector<md::LoadSample> found = download(device_, samples.data(), count);
    std::vector<Index> by_index(md_.system.count());
    for (Index n = 0; const Index index : order()) by_index[index] += found[n++].load;
    return context_.ranks().sum(by_index);
  }

  /// The entries of a CPU's neighbour lists before they are pruned, which set their memory and their time.
  Index list_entries() const {
    Index entries = 0;
    const md::Search all = search(md_.ranges.outer());
    for (Index cluster = 0; cluster < ceil_div(all.atoms.count, md::cluster_size); ++cluster)
      all.around(cluster, [&](int /*first*/, int count) { entries += count; });
    return entries;
  }

 private:
  void rebuild() { domain_.rebuild(box_, md_.ghost_range()); }

  md::Search search(double range) const {
    const auto binned = [](const md::SortedItems& sorted) { return md::Binned{sorted.grid, sorted.starts.data(), 0}; };
    md::Search search{};
    search.atoms = domain_.atoms();
    search.own = binned(domain_.sorted_atoms());
    search.ghosts = binned(domain_.sorted_ghosts());
    search.range = range;
    return search;
  }

  comm::ParallelContext& context_;
  Device& device_;
  md::MdCase md_;
  md::Box box_;
  Buffer<md::Box> box_on_device_;
  md::Domain domain_;
  md::LoadBalancer balancer_;
};

/// Three small droplets and some vapour, anywhere.
UnevenSystem scattered_in(const md::Box& box, Dice& dice) {
  UnevenSystem system(box.lengths(), {box.is_periodic(0), box.is_periodic(1), box.is_periodic(2)});
  for (int droplet = 0; droplet < 3; ++droplet) {
    Xyz centre{};
    for (int axis = 0; axis < 3; ++axis) {
      const double clear = box.is_periodic(axis) ? 0 : 2.9 / box.width(axis);
      centre[axis] = std::clamp(dice.reals(1, -0.3, 1)[0], clear, 1 - clear);
    }
    system.with_block({5, 5, 5}, centre);
  }
  return system.with_vapour(40);
}

using UnevenDomains = OnDevice;
const Suite uneven_domains_suite("UnevenDomains", {.ranks = 8});
using EmptySpace = OnDevice;
const Suite empty_space_suite("EmptySpace", {.devices = Devices::cpu});

TEST_F(UnevenDomains, HoldEveryPairInAnOrderThatForgetsThePast) {
  for (const ContextShape& shape : md_context_shapes()) {
    with_context(shape, [&](comm::ParallelContext& context) {
      Dice dice(shape.ranks);
      for (int trial = 0; trial < (tests_gpu() ? 4 : 16); ++trial) {
        SCOPED_TRACE(fmt::format("trial {} on {}", trial, testing::PrintToString(shape)));
        const auto side = [&] { return 6 * std::pow(10, dice.reals(1, 0, trial % 4 + 0.3)[0]); };
        const md::Box box({}, {side(), side(), side()}, {true, true, trial % 3 != 0});
        const md::BrickLayout layout = random_layout(box, shape.ranks, dice);
        const UnevenSystem before = scattered_in(box, dice);
        const UnevenSystem after = scattered_in(box, dice);
        Decomposed moved(context, before);
        moved.load(before, layout);
        EXPECT_EQ(moved.neighbours(), neighbours_in(before));
        moved.move_to(after);
        EXPECT_EQ(moved.neighbours(), neighbours_in(after));
        const std::vector<Index> order = moved.order();
        moved.load(after, layout);
        EXPECT_EQ(moved.order(), order);
      }
    });
  }
}

TEST_F(UnevenDomains, ShareThePairsOfASlabThatFillsAQuarterOfItsBox) {
  const int side = tests_gpu() ? 12 : 16;
  const double width = side * UnevenSystem::spacing;
  with_context({.ranks = 8, .island = 4}, [&](comm::ParallelContext& context) {
    for (const double centre : {0.0, 0.31}) {
      const UnevenSystem slab = UnevenSystem({width, width, 4 * width}).with_block({side, side, side}, {0, 0, centre});
      Decomposed decomposed(context, slab);
      const auto true_imbalance = [&] {
        Index pairs = 0;
        for (const Index index : decomposed.order()) pairs += neighbours_of(slab.positions[index], slab) - 1;
        return md::imbalance_of(context.ranks().all_gather(pairs));
      };
      decomposed.load(slab);
      const double before = true_imbalance();
      EXPECT_TRUE(decomposed.rebalance());
      const double after = true_imbalance();
      if (context.ranks().is_root()) {
        fmt::print("imbalance {:.2f} in equal bricks, and {:.3f} in {}\n", before, after,
                   fmt::join(decomposed.layout().counts, " x "));
      }
      EXPECT_GT(before, 1.9);
      EXPECT_LT(after, 1.2);
      EXPECT_NEAR(decomposed.imbalance(), after, 0.01);
      EXPECT_FALSE(decomposed.rebalance());
    }
  });
}

TEST_F(EmptySpace, AddsLittleToTheNeighbourLists) {
  with_context({}, [](comm::ParallelContext& context) {
    const auto entries_per_atom = [&](const UnevenSystem& system) {
      Decomposed decomposed(context, system);
      decomposed.load(system);
      return static_cast<double>(decomposed.list_entries()) / static_cast<double>(system.positions.size());
    };
    const double when_full = entries_per_atom(filled_box(24));
    for (const auto& [name, system] : mostly_empty_boxes(24, 100)) {
      const double ratio = entries_per_atom(system) / when_full;
      fmt::print("{}: {:.2f} times the entries of a full box\n", name, ratio);
      EXPECT_LT(ratio, 1.5) << name;
    }
  });
}

TEST_F(UnevenDomains, KeepTheAccuracyOfMixedPrecisionInAVastBox) {
  const ScratchFolder folder;
  for (const auto& [name, system] : mostly_empty_boxes(6, 2000)) {
    system.write(folder.path() / "atoms.data");
    for (const int ranks : {1, 2}) {
      with_context({.ranks = ranks}, [&, &name = name](comm::ParallelContext& context) {
        const auto forces = [&](const char* precision) {
          MdRun run(context, folder, UnevenSystem::case_text, {fmt::format("md.precision='{}'", precision)});
          run.take_steps(2);
          return run.array("force");
        };
        // Forces reach 10. Coordinates that spanned this box would leave errors of 1e-3.
        const double error = largest_difference(forces("mixed"), forces("double"));
        EXPECT_LT(error, 1e-4) << name;
        const bool is_in_one_piece = name != "two droplets" && name != "a droplet and vapour";
        EXPECT_TRUE(error > 1e-9 || !is_in_one_piece) << name << " has lost its mixed precision";
      });
    }
  }
}

}  // namespace
}  // namespace a2::test
