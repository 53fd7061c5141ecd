#include "solver/md/output/stored_atoms.hpp"

#include "solver/md/analysis/time_origins.hpp"

namespace a2::md {
namespace {

/// The most atoms that move at once, so that output needs little memory beyond the stored copy.
constexpr Index batch = 1 << 13;

AtomRow row_of(const MdCase& md, Index index, const io::AtomRecord& atom, const Xyz& origin) {
  const Identity identity{index, static_cast<unsigned>(md.system.type_index(index)), md.topology.template_index(index),
                          atom.image};
  return {atom.position, atom.velocity, identity, origin};
}

/// Keeps an array out of exports, since it serves only to resume.
io::DistributedArray only_to_resume(io::DistributedArray array) {
  array.is_exported = false;
  return array;
}

}  // namespace

void load_system(MdSolver& solver, const MdCase& md) {
  const System& system = md.system;
  const Range share = even_share(system.count(), solver.context().size(), solver.context().rank());
  solver.load({system.box(), {}, {}}, share.size(), [&](Index n) {
    const Index index = share.begin + n;
    LoadedAtom loaded{row_of(md, index, system.atom(index), {}), {}};
    if (const Index centre = md.topology.constraint_centre(index); centre != index)
      loaded.constraint_centre = system.atom(centre).position;
    return loaded;
  });
}

StoredAtoms::StoredAtoms(const comm::Communicator& ranks, const MdCase& md)
    : ranks_(ranks), md_(md), share_(share_of(ranks.rank())), atoms_(share_.size()) {}

double StoredAtoms::checkpoint_bytes(const MdCase& md) {
  const io::SystemModel& cell = md.system.cell;
  const int labels = 2 + (cell.molecules.empty() ? 0 : 1) + (cell.charges.empty() ? 0 : 1);
  const int vectors = md.msd_every ? 8 : 7;  // As `arrays` lists them.
  return (md.measures_diffusion() ? TimeOrigins::checkpoint_bytes(md.system) : 0) +
         md.system.size() * (labels * sizeof(Index) + vectors * sizeof(Xyz));
}

int StoredAtoms::owner_of(Index index) const {
  auto rank = static_cast<int>(static_cast<double>(index) / md_.system.size() * ranks_.size());
  while (!share_of(rank).contains(index)) rank += index < share_of(rank).begin ? -1 : 1;
  return rank;
}

void StoredAtoms::fetch(const MdSolver& solver, const std::function<void(Index, const Atom&)>& visit) const {
  struct IndexedAtom {
    Index index;
    Atom atom;
  };
  const Atoms& own = solver.atoms();
  const Index most = std::ranges::max(ranks_.all_gather(own.count));
  for (Index first = 0; first < most; first += batch) {
    const Index count = overlap({first, first + batch}, {0, own.count}).size();
    const auto on_host = [&]<class T>(const T* values) {
      return values != nullptr && count > 0 ? download(solver.context().device(), values + first, count)
                                            : std::vector<T>(count);
    };
    const std::vector<Identity> identities = on_host(own.columns.identity);
    std::vector<IndexedAtom> fetched(count);
    for (const auto& [member, values] : {std::pair<Xyz Atom::*, const Xyz*>{&Atom::position, own.columns.position},
                                         {&Atom::velocity, own.columns.velocity},
                                         {&Atom::force, own.forces},
                                         {&Atom::origin, own.columns.origin},
                                         {&Atom::listed_position, own.listed_positions},
                                         {&Atom::listed_velocity, solver.listed_velocities()}}) {
      const std::vector<Xyz> items = on_host(values);
      for (Index n = 0; n < count; ++n) fetched[n].atom.*member = items[n];
    }
    for (Index n = 0; n < count; ++n) {
      auto& [index, atom] = fetched[n];
      index = identities[n].index;
      atom.image = atom.listed_image = identities[n].image;
      solver.controls().extended.box.wrap(atom.position, atom.image);
    }

    std::vector<std::vector<IndexedAtom>> for_rank(ranks_.size());
    for (const IndexedAtom& indexed : fetched) for_rank[owner_of(indexed.index)].push_back(indexed);
    for (const IndexedAtom& indexed : ranks_.all_to_all_v(for_rank)) visit(indexed.index - share_.begin, indexed.atom);
  }
}

void StoredAtoms::take_from(const MdSolver& solver) {
  fetch(solver, [&](Index n, const Atom& atom) { atoms_[n] = atom; });
}

bool StoredAtoms::match(const MdSolver& solver) const {
  Index differing = 0;
  fetch(solver, [&](Index n, const Atom& atom) {
    if (atom.position != atoms_[n].position || atom.velocity != atoms_[n].velocity) ++differing;
  });
  return ranks_.sum({differing}).front() == 0;
}

std::map<Index, Xyz> StoredAtoms::centres_elsewhere(Xyz Atom::*position) const {
  struct CentreQuery {
    Index sender, centre;
    Xyz position;
  };
  std::vector<std::vector<CentreQuery>> questions(ranks_.size());
  for (Index index = share_.begin; index < share_.end; ++index) {
    const Index centre = md_.topology.constraint_centre(index);
    if (!share_.contains(centre)) questions[owner_of(centre)].push_back({ranks_.rank(), centre, {}});
  }
  std::vector<std::vector<CentreQuery>> answers(ranks_.size());
  for (const CentreQuery& asked : ranks_.all_to_all_v(questions))
    answers[asked.sender].push_back({ranks_.rank(), asked.centre, atoms_[asked.centre - share_.begin].*position});
  std::map<Index, Xyz> positions;
  for (const CentreQuery& answer : ranks_.all_to_all_v(answers)) positions[answer.centre] = answer.position;
  return positions;
}

void StoredAtoms::give_to(MdSolver& solver, const ExtendedState& extended, Moment moment) const {
  const auto position = moment == Moment::listed ? &Atom::listed_position : &Atom::position;
  const std::map<Index, Xyz> elsewhere = centres_elsewhere(position);
  solver.load(extended, share_.size(), [&](Index n) {
    const Atom& stored = atoms_[n];
    const Index index = share_.begin + n;
    io::AtomRecord atom = record(n);
    if (moment == Moment::listed)
      atom = {atom.id, atom.type, stored.listed_image, stored.listed_position, stored.listed_velocity};
    LoadedAtom loaded{row_of(md_, index, atom, stored.origin), {}};
    if (const Index centre = md_.topology.constraint_centre(index); centre != index) {
      loaded.constraint_centre =
          share_.contains(centre) ? atoms_[centre - share_.begin].*position : elsewhere.at(centre);
    }
    return loaded;
  });
}

io::AtomRecord StoredAtoms::record(Index n) const {
  const io::AtomRecord initial = md_.system.atom(share_.begin + n);
  return {initial.id, initial.type, atoms_[n].image, atoms_[n].position, atoms_[n].velocity};
}

template <class Vector>
io::DistributedArray StoredAtoms::vectors(const std::string& name, Vector Atom::*member) {
  using Number = typename Vector::value_type;
  const auto at = [self = shared_from_this(), member](Range rows, Index n) -> Number& {
    return (self->atoms_[rows.begin - self->share_.begin + n / 3].*member)[n % 3];
  };
  const auto get = [at](Range rows, std::span<double> values) {
    for (Index n = 0; n < 3 * rows.size(); ++n) values[n] = at(rows, n);
  };
  const auto put = [at](Range rows, std::span<const double> values) {
    for (Index n = 0; n < 3 * rows.size(); ++n) at(rows, n) = static_cast<Number>(values[n]);
  };
  const io::Precision precision = std::is_integral_v<Number> ? io::Precision::integer : io::Precision::full;
  return {name, {md_.system.count(), 3}, {share_, {0, 3}}, get, put, precision};
}

io::DistributedArray StoredAtoms::labels(const std::string& name, io::Precision precision,
                                         const std::function<double(Index)>& label) const {
  const auto get = [label](Range rows, std::span<double> values) {
    for (Index n = 0; n < rows.size(); ++n) values[n] = label(rows.begin + n);
  };
  return {name, {md_.system.count()}, {share_}, get, [](Range, std::span<const double>) {}, precision};
}

std::vector<io::DistributedArray> StoredAtoms::arrays() {
  const System& system = md_.system;
  std::vector<io::DistributedArray> arrays{
      labels("id", io::Precision::integer, [&system](Index n) { return system.atom(n).id; }),
      labels("type", io::Precision::integer, [&system](Index n) { return system.atom(n).type; }),
      vectors("position", &Atom::position),
      vectors("velocity", &Atom::velocity),
      vectors("force", &Atom::force),
      vectors("image", &Atom::image),
      only_to_resume(vectors("listed_position", &Atom::listed_position)),
      only_to_resume(vectors("listed_velocity", &Atom::listed_velocity)),
      only_to_resume(vectors("listed_image", &Atom::listed_image))};
  if (md_.msd_every) arrays.push_back(vectors("origin", &Atom::origin));
  const auto [molecule, charge] = system.labels();
  if (molecule) arrays.push_back(labels("molecule", io::Precision::integer, molecule));
  if (charge) arrays.push_back(labels("charge", io::Precision::full, charge));
  return arrays;
}

std::function<io::AtomRecord(Index)> StoredAtoms::gather_on_root() const {
  const Index of_root = share_of(0).size();
  const auto others = std::make_shared<std::vector<io::AtomRecord>>();
  if (ranks_.is_root()) others->reserve(md_.system.count() - of_root);
  for (Index first = of_root; first < md_.system.count(); first += batch) {
    const Range own = overlap({first, first + batch}, share_);
    std::vector<io::AtomRecord> records;
    records.reserve(own.size());
    for (Index index = own.begin; index < own.end; ++index) records.push_back(record(index - share_.begin));
    std::vector<Index> counts(ranks_.size());
    counts.front() = own.size();
    records = ranks_.all_to_all_v<io::AtomRecord>(records, counts);
    others->insert(others->end(), records.begin(), records.end());
  }
  return [self = shared_from_this(), others, of_root](Index n) {
    return n < of_root ? self->record(n) : (*others)[n - of_root];
  };
}

}  // namespace a2::md
