#include "solver/md/cost/output_workload.hpp"

#include "solver/md/output/md_output.hpp"

namespace a2::md {
namespace {

/// What an atom or a bonded term adds to a file, and the time that it takes a writer's thread on an AMD EPYC.
struct RowCost {
  double bytes;
  double seconds;
};

constexpr RowCost in_h5md{36, 100e-9};
constexpr RowCost in_dump{130, 550e-9};
constexpr RowCost in_xyz{140, 600e-9};
constexpr RowCost measure_in_h5md{4, 10e-9};  // An energy, or a component of a stress.
constexpr RowCost measure_in_text{20, 80e-9};
constexpr RowCost in_final_data{135, 550e-9};
constexpr RowCost term_in_final_data{30, 150e-9};

}  // namespace

void count_output_memory(MemoryTally& tally, const MdCase& md, Index atoms) {
  StoredAtoms::count_memory(tally, md, atoms);
  MdOutput::count_memory(tally, md, atoms);
  if (md.writes_atom_measures()) Buffer<AtomMeasures>().reserve(tally, "the atoms' energies and stresses", atoms);
}

method::OutputWork md_output_work(const MdCase& md, const method::Layout& layout) {
  const double atoms = md.system.size();
  const double own_atoms = atoms / layout.ranks();
  const auto add = [&](method::OutputWork::Write& write, double rows, RowCost cost) {
    write.file_bytes += rows * cost.bytes;
    write.writer_seconds += rows * cost.seconds / static_cast<double>(layout.ranks_on(0).size());
  };
  method::OutputWork work;
  work.frame.copied_bytes = own_atoms * static_cast<double>(MdOutput::frame_bytes_per_atom(md));
  const int measures = (md.writes_atom_energy ? 1 : 0) + (md.writes_atom_stress ? 6 : 0);
  const auto add_format = [&](RowCost of_atom, RowCost of_measure) {
    add(work.frame, atoms, of_atom);
    add(work.frame, atoms * measures, of_measure);
  };
  if (md.writes_h5md) add_format(in_h5md, measure_in_h5md);
  if (md.writes_dump) add_format(in_dump, measure_in_text);
  if (md.writes_xyz) add_format(in_xyz, measure_in_text);
  if (md.writes_final_data) {  // It shares the last checkpoint's copy.
    add(work.last_files, atoms, in_final_data);
    for (const io::TermList& list : md.system.cell.bonded)
      add(work.last_files, md.system.cells() * static_cast<double>(list.terms.size()), term_in_final_data);
  }

  constexpr Index sample = 1 << 20;  // The buffers grow in proportion, and a case's own size could overflow.
  MemoryTally on_host(MemoryTally::On::cpu);
  count_output_memory(on_host, md, sample);
  work.host_bytes = on_host.bytes() / sample * own_atoms;
  return work;
}

}  // namespace a2::md
