#include "solver/md/output/md_output.hpp"

#include "solver/md/output/final_data.hpp"
#include "solver/md/output/pieces.hpp"

namespace a2::md {
namespace {

io::BoxRecord record_of(const Box& box) { return {box.low_corner(), box.high_corner(), box.tilt()}; }

bool writes_text_frames(const MdCase& md) { return md.writes_dump || md.writes_xyz; }
bool writes_measures(const MdCase& md) { return md.writes_atom_energy || md.writes_atom_stress; }

}  // namespace

MdOutput::MdOutput(const comm::ParallelContext& context, const MdCase& md)
    : md_(md),
      is_root_(context.ranks().is_root()),
      writing_ranks_(context.topology().islands().front().size()),
      layout_{.atoms = md.system.count(),
              .periodic = md.system.periodic,
              .units = std::string(md.units.name),
              .masses = md.declared_masses,
              .named_atom = [&md](Index index) { return md.system.named_atom(index); },
              .labels = md.system.labels(),
              .elements = md.elements,
              .has_energy = md.writes_atom_energy,
              .has_stress = md.writes_atom_stress},
      collective_(context.ranks()) {}

void MdOutput::count_memory(MemoryTally& tally, const MdCase& md, Index atoms) {
  if (writes_measures(md)) StagedMeasures().reserve(tally, atoms);
  if (writes_text_frames(md)) {
    decltype(exact_frame_)().reserve(tally, atoms);
  } else if (md.writes_h5md) {
    decltype(rounded_frame_)().reserve(tally, atoms);
  }
}

std::size_t MdOutput::frame_bytes_per_atom(const MdCase& md) {
  return (writes_text_frames(md) ? sizeof(FrameAtom<double>) : sizeof(FrameAtom<float>)) +
         (writes_measures(md) ? sizeof(AtomMeasures) : 0);
}

std::vector<Path> MdOutput::text_trajectories() const {
  std::vector<Path> paths;
  if (md_.writes_dump) paths.push_back(dump_path());
  if (md_.writes_xyz) paths.push_back(xyz_path());
  return paths;
}

void MdOutput::open(const Path& folder) {
  folder_ = folder;
  if (!is_root_) return;
  if (md_.writes_h5md) h5md_.emplace(h5md_path(), layout_);
  if (!md_.writes_final_data) std::filesystem::remove(final_data_path());  // It would pass for the last state.
}

void MdOutput::write_frame(const MdSolver& solver, const AtomMeasures* measures, Index step, double time,
                           io::AsyncWriter& writer) {
  Device& device = solver.context().device();
  const Box& box = solver.controls().extended.box;
  const io::FrameHeader header{step, time, record_of(box)};
  const int count = static_cast<int>(solver.atoms().count);
  std::span<const AtomMeasures> measured;
  if (writes_measures(md_)) measured = measures_.queue_copy(device, measures, count);
  const auto write = [&]<class Real>(StagedFrame<Real>& frame) {
    const std::span<const FrameAtom<Real>> own = frame.copy(device, solver.atoms(), box);
    collective_.write(writer, [this, header, count, own, measured] {
      if (writes_measures(md_)) {
        add_frame(header, count, [&](int n) { return MeasuredAtom<Real>{own[n], measured[n]}; });
      } else {
        add_frame(header, count, [&](int n) -> const FrameAtom<Real>& { return own[n]; });
      }
    });
  };
  writes_text_frames(md_) ? write(exact_frame_) : write(rounded_frame_);
  if (!is_root_) return;
  writer.write([this, step, &writer] {
    for (const Path& path : text_trajectories()) writer.note_written(path, step);
    if (!h5md_) return;
    h5md_->end_frame();
    writer.note_written(h5md_path(), step);
  });
}

template <class Own>
void MdOutput::add_frame(const io::FrameHeader& header, int count, const Own& own) {
  const io::FrameChunks chunks = md_.writes_h5md ? begin_h5md_frame(header) : io::FrameChunks();
  std::optional<method::SharedTextFile> dump;
  std::optional<method::SharedTextFile> xyz;
  if (md_.writes_dump)
    dump.emplace(collective_, dump_path(), [&] { io::append_to_file(dump_path(), io::dump_header(layout_, header)); });
  if (md_.writes_xyz)
    xyz.emplace(collective_, xyz_path(), [&] { io::append_to_file(xyz_path(), io::xyz_header(layout_, header)); });
  const auto write_piece = [&](const io::FramePiece& piece) {
    if (dump) dump->append(io::dump_lines(layout_, piece));
    if (xyz) xyz->append(io::xyz_lines(layout_, header, piece));
    if (!md_.writes_h5md || piece.atoms.empty()) return;
    collective_.attempt([&] {
      if (!h5md_atoms_) h5md_atoms_.emplace(h5md_path(), io::File::Mode::update);
      io::write_h5md_atoms(*h5md_atoms_, chunks, piece);
    });
  };
  for_each_piece_by_id(collective_.ranks(), writing_ranks_, md_.system, count, own, write_piece);
  if (dump) dump->close();
  if (xyz) xyz->close();
}

/// Has the root add a frame, and tells all ranks where its atoms belong.
io::FrameChunks MdOutput::begin_h5md_frame(const io::FrameHeader& header) {
  io::FrameChunks chunks;
  if (h5md_) collective_.attempt([&] { chunks = h5md_->begin_frame(header); });
  collective_.agree();
  for (std::vector<io::Chunk>& of_element : chunks)
    of_element = collective_.ranks().all_gather_v<io::Chunk>(of_element);
  return chunks;
}

// The root syncs what the other ranks wrote too, since they share its page cache.
void MdOutput::sync(io::AsyncWriter& writer) {
  if (!is_root_) return;
  writer.write([this] {
    if (h5md_) h5md_->sync();
    for (const Path& path : text_trajectories()) {
      if (std::filesystem::exists(path)) io::make_durable(path);
    }
  });
}

void MdOutput::order(StoredAtoms& atoms, io::AsyncWriter& writer) {
  collective_.write(writer, [this, &atoms] { atoms.order(collective_.ranks()); });
}

void MdOutput::write_final_data(StoredAtoms& atoms, const Box& box, io::AsyncWriter& writer) {
  order(atoms, writer);
  collective_.write(writer, [this, &atoms, box] {
    const comm::Communicator& ranks = collective_.ranks();
    const io::ModelListing model = list_model(md_, record_of(box));
    method::SharedTextFile file(collective_, final_data_path(), [&] {
      io::write_data_header(final_data_path(), record_of(box), md_.system.count(), md_.declared_masses, model);
    });
    const auto append_atoms = [&](const auto& lines) {
      for_each_piece_by_id(
          ranks, writing_ranks_, md_.system, atoms.count(), [&](int n) { return atoms.in_frame(n); },
          [&](const io::FramePiece& piece) { file.append(lines(piece.first, piece.atoms)); });
    };
    append_atoms(std::bind_front(io::atom_lines, std::cref(model)));
    append_atoms(io::velocity_lines);
    for (int kind = 0; kind < io::term::kinds; ++kind) {
      const Pieces pieces(model.bonded[kind].count, writing_ranks_);
      for (Index round = 0; round < pieces.rounds(); ++round)
        file.append(io::term_lines(model, kind, pieces.rows_of(round, ranks.rank())));
    }
    file.close();
  });
}

}  // namespace a2::md
