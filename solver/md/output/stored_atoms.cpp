#include "solver/md/output/stored_atoms.hpp"

#include "solver/md/analysis/time_origins.hpp"

namespace a2::md {
namespace {

/// Calls `visit` on runs of a rank's `count` atoms, as often on every rank, so that little has to move at once.
void for_each_batch(const comm::Communicator& ranks, Index count, const std::function<void(Range)>& visit) {
  constexpr Index batch = 1 << 14;
  const Index most = std::ranges::max(ranks.all_gather(count));
  for (Index first = 0; first < most; first += batch) visit({std::min(first, count), std::min(first + batch, count)});
}

/// The part of `even_share` that has `item`.
Index part_with(Index count, Index parts, Index item) {
  const Index shorter = count / parts;
  const Index longer_parts = count % parts;
  return item < longer_parts * (shorter + 1) ? item / (shorter + 1) : (item - longer_parts) / shorter;
}

AtomRow row_of(const MdCase& md, Index index, const io::AtomRecord& atom, const Xyz& origin = {},
               const Xyz& anchor = {}) {
  const Identity identity{index, static_cast<unsigned>(md.system.type_index(index)), md.topology.template_index(index),
                          atom.image};
  return {atom.position, atom.velocity, identity, origin, anchor, md.groups.of_atom(md.system, md.topology, index)};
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
  ExtendedState extended{system.box()};
  if (md.surfaces.indenter) extended.indenter = md.surfaces.first_centre;
  solver.load(extended, share.size(), [&](Index n) {
    const Index index = share.begin + n;
    LoadedAtom loaded{row_of(md, index, system.atom(index)), {}};
    if (const Index centre = md.topology.constraint_centre(index); centre != index)
      loaded.constraint_centre = system.atom(centre).position;
    return loaded;
  });
}

StoredAtoms::StoredAtoms(const comm::ParallelContext& context, const MdCase& md)
    : ranks_(context.ranks()),
      device_(context.device()),
      md_(md),
      share_(even_share(md.system.count(), context.size(), context.rank())) {}

void StoredAtoms::HostColumns::reserve(Allocator& allocator, const MdCase& md, Index atoms) {
  const auto reserve_each = [&](auto&... column) {
    (column.reserve(allocator, "the atoms for output", atoms, Placement::host), ...);
  };
  reserve_each(position, velocity, force, listed_position, listed_velocity, identity, image);
  if (md.msd_every) reserve_each(origin);
  if (md.keeps_anchors()) reserve_each(anchor);
}

void StoredAtoms::count_memory(MemoryTally& tally, const MdCase& md, Index atoms) {
  HostColumns().reserve(tally, md, atoms);
  tally.allocate("ordering a column", atoms, sizeof(Xyz), Placement::host);
}

double StoredAtoms::checkpoint_bytes(const MdCase& md) {
  const io::SystemModel& cell = md.system.cell;
  const int labels = 2 + (cell.molecules.empty() ? 0 : 1) + (cell.charges.empty() ? 0 : 1);
  const int vectors = 7 + (md.msd_every ? 1 : 0) + (md.keeps_anchors() ? 1 : 0);  // As `arrays` lists them.
  return (md.measures_diffusion() ? TimeOrigins::checkpoint_bytes(md.system) : 0) +
         md.system.size() * (labels * sizeof(Index) + vectors * sizeof(Xyz));
}

template <class T, class Visit>
void StoredAtoms::send_to_shares(const comm::Communicator& ranks, std::span<const Identity> identities,
                                 std::span<const T> values, const Visit& visit) const {
  struct IndexedValue {
    Index index;
    T value;
  };
  const Index atoms = md_.system.count();
  std::vector<std::vector<IndexedValue>> for_rank(ranks.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    const Index index = identities[n].index;
    if (share_.contains(index)) {
      visit(index - share_.begin, values[n]);
    } else {
      for_rank[part_with(atoms, ranks.size(), index)].push_back({index, values[n]});
    }
  }
  for (const auto& [index, value] : ranks.all_to_all_v(for_rank)) visit(index - share_.begin, value);
}

void StoredAtoms::make_room() {
  columns_.reserve(device_, md_, share_.size());
  unordered_.reset();
}

void StoredAtoms::copy_from(const MdSolver& solver) {
  const Atoms& own = solver.atoms();
  columns_.reserve(device_, md_, std::max<Index>(own.count, share_.size()));
  const auto copy = [&]<class T>(const Buffer<T>& column, const T* values) {
    if (column.size() > 0 && own.count > 0) device_.copy(column.data(), values, own.count * sizeof(T));
  };
  copy(columns_.position, own.columns.position);
  copy(columns_.velocity, own.columns.velocity);
  copy(columns_.force, own.forces);
  copy(columns_.origin, own.columns.origin);
  copy(columns_.anchor, own.columns.anchor);
  copy(columns_.listed_position, own.listed_positions);
  copy(columns_.listed_velocity, solver.listed_velocities());
  copy(columns_.identity, own.columns.identity);
  device_.wait();
  unordered_ = {own.count, solver.controls().extended.box};
}

void StoredAtoms::order(const comm::Communicator& ranks) {
  if (!unordered_) return;
  const auto order_column = [&]<class T>(const Buffer<T>& column) {
    std::vector<T> ordered(share_.size());
    for_each_batch(ranks, unordered_->count, [&](Range batch) {
      send_to_shares<T>(ranks, columns_.identity.span().subspan(batch.begin, batch.size()),
                        column.span().subspan(batch.begin, batch.size()),
                        [&](Index n, const T& value) { ordered[n] = value; });
    });
    std::ranges::copy(ordered, column.data());
  };
  for (const Buffer<Xyz>* column : {&columns_.position, &columns_.velocity, &columns_.force, &columns_.listed_position,
                                    &columns_.listed_velocity}) {
    order_column(*column);
  }
  if (md_.msd_every) order_column(columns_.origin);
  if (md_.keeps_anchors()) order_column(columns_.anchor);
  order_column(columns_.identity);  // Last, since it tells where the others go.
  for (Index n = 0; n < share_.size(); ++n) {
    columns_.image.data()[n] = columns_.identity.data()[n].image;
    unordered_->box.wrap(columns_.position.data()[n], columns_.image.data()[n]);
  }
  unordered_.reset();
}

bool StoredAtoms::match(const MdSolver& solver) const {
  const ColumnArrays& own = solver.atoms().columns;
  Index differing = 0;
  for_each_batch(ranks_, solver.atoms().count, [&](Range batch) {
    const std::vector<Identity> identities = download(device_, own.identity + batch.begin, batch.size());
    const auto compare = [&](const std::vector<Xyz>& values, const Buffer<Xyz>& stored) {
      send_to_shares<Xyz>(ranks_, identities, values,
                          [&](Index n, const Xyz& value) { differing += value != stored.data()[n] ? 1 : 0; });
    };
    std::vector<Xyz> positions = download(device_, own.position + batch.begin, batch.size());
    for (Int3 unused{}; Xyz & position : positions) solver.controls().extended.box.wrap(position, unused);
    compare(positions, columns_.position);
    compare(download(device_, own.velocity + batch.begin, batch.size()), columns_.velocity);
  });
  return ranks_.sum({differing}).front() == 0;
}

std::map<Index, Xyz> StoredAtoms::centres_elsewhere(const Xyz* positions) const {
  struct CentreQuery {
    Index sender, centre;
    Xyz position;
  };
  std::vector<std::vector<CentreQuery>> questions(ranks_.size());
  for (Index index = share_.begin; index < share_.end; ++index) {
    const Index centre = md_.topology.constraint_centre(index);
    if (!share_.contains(centre))
      questions[part_with(md_.system.count(), ranks_.size(), centre)].push_back({ranks_.rank(), centre, {}});
  }
  std::vector<std::vector<CentreQuery>> answers(ranks_.size());
  for (const CentreQuery& asked : ranks_.all_to_all_v(questions))
    answers[asked.sender].push_back({ranks_.rank(), asked.centre, positions[asked.centre - share_.begin]});
  std::map<Index, Xyz> found;
  for (const CentreQuery& answer : ranks_.all_to_all_v(answers)) found[answer.centre] = answer.position;
  return found;
}

void StoredAtoms::give_to(MdSolver& solver, const ExtendedState& extended, Moment moment) const {
  const bool is_listed = moment == Moment::listed;
  const Xyz* const positions = (is_listed ? columns_.listed_position : columns_.position).data();
  const Xyz* const velocities = (is_listed ? columns_.listed_velocity : columns_.velocity).data();
  const std::map<Index, Xyz> elsewhere = centres_elsewhere(positions);
  solver.load(extended, share_.size(), [&](Index n) {
    const Index index = share_.begin + n;
    const io::AtomRecord atom{.image = is_listed ? columns_.identity.data()[n].image : columns_.image.data()[n],
                              .position = positions[n],
                              .velocity = velocities[n]};
    const auto if_kept = [n](const Buffer<Xyz>& column) { return column.size() > 0 ? column.data()[n] : Xyz{}; };
    LoadedAtom loaded{row_of(md_, index, atom, if_kept(columns_.origin), if_kept(columns_.anchor)), {}};
    if (const Index centre = md_.topology.constraint_centre(index); centre != index)
      loaded.constraint_centre = share_.contains(centre) ? positions[centre - share_.begin] : elsewhere.at(centre);
    return loaded;
  });
}

template <class VectorOf>
io::DistributedArray StoredAtoms::vectors(const std::string& name, const VectorOf& vector) const {
  using Number = std::remove_reference_t<decltype(vector(0)[0])>;
  const auto at = [vector, first = share_.begin](Range rows, Index n) -> Number& {
    return vector(rows.begin - first + n / 3)[n % 3];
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

std::vector<io::DistributedArray> StoredAtoms::arrays() const {
  const System& system = md_.system;
  const auto in = []<class T>(const Buffer<T>& column) {
    return [values = column.data()](Index n) -> T& { return values[n]; };
  };
  const auto listed_image = [identity = in(columns_.identity)](Index n) -> Int3& { return identity(n).image; };
  std::vector<io::DistributedArray> arrays{
      labels("id", io::Precision::integer, [&system](Index n) { return system.named_atom(n).id; }),
      labels("type", io::Precision::integer, [&system](Index n) { return system.named_atom(n).type; }),
      vectors("position", in(columns_.position)),
      vectors("velocity", in(columns_.velocity)),
      vectors("force", in(columns_.force)),
      vectors("image", in(columns_.image)),
      only_to_resume(vectors("listed_position", in(columns_.listed_position))),
      only_to_resume(vectors("listed_velocity", in(columns_.listed_velocity))),
      only_to_resume(vectors("listed_image", listed_image))};
  if (md_.msd_every) arrays.push_back(vectors("origin", in(columns_.origin)));
  if (md_.keeps_anchors()) arrays.push_back(only_to_resume(vectors("anchor", in(columns_.anchor))));
  const auto [molecule, charge] = system.labels();
  if (molecule) arrays.push_back(labels("molecule", io::Precision::integer, molecule));
  if (charge) arrays.push_back(labels("charge", io::Precision::full, charge));
  return arrays;
}

}  // namespace a2::md
