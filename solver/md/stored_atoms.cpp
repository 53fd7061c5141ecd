#include "solver/md/stored_atoms.hpp"

namespace a2 {
namespace {

/// Atoms move in batches, so that output needs little memory beyond the stored copy.
constexpr Index batch = 1 << 13;

Migrant as_migrant(Index index, const AtomRecord& atom, const Xyz& origin) {
  return {atom.position, atom.velocity, as_column_item({index, atom.type - 1, atom.image}), origin};
}

std::array<int, 3> as_image(const Xyz& image) {
  return {static_cast<int>(image[0]), static_cast<int>(image[1]), static_cast<int>(image[2])};
}

}  // namespace

void load_system(MdSolver& solver, const System& system) {
  const Range share = even_share(system.count(), solver.team().size(), solver.team().rank());
  solver.load({system.box(), {}, {}}, share.size(),
              [&](Index n) { return as_migrant(share.begin + n, system.atom(share.begin + n), {}); });
}

StoredAtoms::StoredAtoms(const Communicator& ranks, const MdCase& md)
    : ranks_(ranks), md_(md), share_(share_of(ranks.rank())), atoms_(share_.size()) {}

void StoredAtoms::take_from(const MdSolver& solver) {
  struct Parcel {
    Index index;
    Atom atom;
  };
  const Atoms& own = solver.atoms();
  const Index most = std::ranges::max(ranks_.gather(own.count));
  for (Index first = 0; first < most; first += batch) {
    const Index count = overlap({first, first + batch}, {0, own.count}).size();
    const auto fetch = [&](const Xyz* values) {
      return values != nullptr && count > 0 ? download(solver.team().device(), values + first, count)
                                            : std::vector<Xyz>(count);
    };
    std::array<std::vector<Xyz>, column::count> columns;
    std::ranges::transform(own.columns, columns.begin(), fetch);
    const std::vector<Xyz> forces = fetch(own.forces);

    std::vector<Parcel> parcels;
    parcels.reserve(count);
    for (Index n = 0; n < count; ++n) {
      const auto [index, type, image] = as_identity(columns[column::identity][n]);
      parcels.push_back({index,
                         {columns[column::position][n],
                          columns[column::velocity][n],
                          forces[n],
                          {1.0 * image[0], 1.0 * image[1], 1.0 * image[2]},
                          columns[column::origin][n]}});
    }
    std::ranges::sort(parcels, {}, &Parcel::index);
    std::vector<Index> counts(ranks_.size());
    int rank = 0;
    for (const Parcel& parcel : parcels) {
      while (!share_of(rank).contains(parcel.index)) ++rank;
      ++counts[rank];
    }
    for (const Parcel& parcel : ranks_.deal<Parcel>(parcels, counts)) atoms_[parcel.index - share_.begin] = parcel.atom;
  }

  for (Atom& atom : atoms_) {
    std::array<int, 3> turns{};
    wrap(solver.controls().extended.box, atom.position, turns);
    for (int axis = 0; axis < 3; ++axis) atom.image[axis] += turns[axis];
  }
}

void StoredAtoms::give_to(MdSolver& solver, const Extended& extended) const {
  solver.load(extended, share_.size(),
              [&](Index n) { return as_migrant(share_.begin + n, record(n), atoms_[n].origin); });
}

AtomRecord StoredAtoms::record(Index n) const {
  const AtomRecord initial = md_.system.atom(share_.begin + n);
  return {initial.id, initial.type, as_image(atoms_[n].image), atoms_[n].position, atoms_[n].velocity};
}

SharedArray StoredAtoms::vectors(const std::string& name, Xyz Atom::*member, Precision precision) {
  const auto get = [this, member](Range rows, std::span<double> values) {
    for (Index n = 0; n < 3 * rows.size(); ++n) values[n] = (atoms_[rows.begin - share_.begin + n / 3].*member)[n % 3];
  };
  const auto put = [this, member](Range rows, std::span<const double> values) {
    for (Index n = 0; n < 3 * rows.size(); ++n) (atoms_[rows.begin - share_.begin + n / 3].*member)[n % 3] = values[n];
  };
  return {name, {md_.system.count(), 3}, share_, get, put, precision};
}

/// These never change, so they are written for readers and not read back.
SharedArray StoredAtoms::labels(const std::string& name, Index (*label)(const AtomRecord&)) const {
  const auto get = [this, label](Range rows, std::span<double> values) {
    for (Index n = 0; n < rows.size(); ++n) values[n] = static_cast<double>(label(md_.system.atom(rows.begin + n)));
  };
  return {name, {md_.system.count()}, share_, get, [](Range, std::span<const double>) {}, Precision::integer};
}

std::vector<SharedArray> StoredAtoms::arrays() {
  std::vector<SharedArray> arrays{labels("id", [](const AtomRecord& atom) { return atom.id; }),
                                  labels("type", [](const AtomRecord& atom) { return Index{atom.type}; }),
                                  vectors("position", &Atom::position),
                                  vectors("velocity", &Atom::velocity),
                                  vectors("force", &Atom::force),
                                  vectors("image", &Atom::image, Precision::integer)};
  if (md_.msd_every) arrays.push_back(vectors("origin", &Atom::origin));
  return arrays;
}

void StoredAtoms::stream_to_root(const std::function<void(std::span<const AtomRecord>)>& visit) const {
  for (Index first = 0; first < md_.system.count(); first += batch) {
    const Range own = overlap({first, first + batch}, share_);
    std::vector<AtomRecord> records;
    records.reserve(own.size());
    for (Index index = own.begin; index < own.end; ++index) records.push_back(record(index - share_.begin));
    std::vector<Index> counts(ranks_.size());
    counts.front() = own.size();
    records = ranks_.deal<AtomRecord>(records, counts);
    if (ranks_.is_root()) visit(records);
  }
}

}  // namespace a2
