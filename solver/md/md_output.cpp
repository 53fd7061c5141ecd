#include "solver/md/md_output.hpp"

namespace a2 {
namespace {

BoxRecord record_of(const Box& box) {
  return {box.low, {box.low[0] + box.length[0], box.low[1] + box.length[1], box.low[2] + box.length[2]}};
}

TermListing list_terms(const System& system, const TermStyle& style, term::Kind kind) {
  const TermSection& section = system.cell.bonded[kind];
  const Index in_cell = std::ssize(section.terms);
  const Index atoms = std::ssize(system.cell.atoms);
  const auto term = [&system, &section, kind, in_cell, atoms](Index n) {
    const TermRecord& record = section.terms[n % in_cell];
    TermOfIds of_ids{record.type, {}};
    for (int i = 0; i < term::atoms_in[kind]; ++i)
      of_ids.atoms[i] = system.atom(n / in_cell * atoms + record.atoms[i]).id;
    return of_ids;
  };
  return {section.types, style.name, style.as_given, system.count() / atoms * in_cell, term};
}

}  // namespace

MolecularListing list_molecules(const MdCase& md) {
  const LammpsData& cell = md.system.cell;
  MolecularListing listing;
  listing.labels = md.system.labels();
  if (cell.is_molecular() || !cell.molecules.empty()) listing.atom_style = cell.atom_style;
  if (!cell.is_molecular()) return listing;
  listing.pair_style = md.potential.lammps_style;
  listing.pair_coefficients = md.potential.pair_coefficients;
  for (const term::Kind kind : {term::bond, term::angle, term::dihedral, term::improper})
    listing.bonded[kind] = list_terms(md.system, md.force_field.bonded[kind], kind);
  return listing;
}

MdOutput::MdOutput(const Communicator& ranks, const MdCase& md, Path folder)
    : ranks_(ranks), md_(md), folder_(std::move(folder)) {
  if (!ranks.is_root()) return;
  const TrajectoryLayout layout{md.system.count(), md.system.periodic, std::string(md.units.name), md.masses,
                                md.system.labels()};
  if (md.trajectory_format != "dump") trajectories_.push_back(open_h5md(folder_ / "trajectory.h5md", layout));
  if (md.trajectory_format != "h5md")
    trajectories_.push_back(open_lammps_dump(folder_ / "trajectory.lammpsdump", layout));
}

void MdOutput::write_frame(const StoredAtoms& atoms, const Box& box, Index step, double time, Scribe& scribe) {
  scribe.write([this, &scribe, frame = Frame{step, time, record_of(box), md_.system.count(), atoms.gather_on_root()}] {
    for (const auto& trajectory : trajectories_) {
      trajectory->add(frame);
      scribe.note_written(trajectory->path(), frame.step);
    }
  });
}

void MdOutput::secure(Scribe& scribe) {
  scribe.write([this] {
    for (const auto& trajectory : trajectories_) trajectory->secure();
  });
}

void MdOutput::write_final_data(const StoredAtoms& atoms, const Box& box, Scribe& scribe) const {
  const Frame frame{0, 0, record_of(box), md_.system.count(), atoms.gather_on_root()};
  if (!ranks_.is_root()) return;
  scribe.write([this, frame] {
    LammpsDataWriter writer(folder_ / "final.data", frame.box, frame.atoms, md_.masses, list_molecules(md_));
    frame.for_each_batch([&](Range /*rows*/, std::span<const AtomRecord> batch) { writer.add_positions(batch); });
    frame.for_each_batch([&](Range /*rows*/, std::span<const AtomRecord> batch) { writer.add_velocities(batch); });
    writer.add_terms();
  });
}

}  // namespace a2
