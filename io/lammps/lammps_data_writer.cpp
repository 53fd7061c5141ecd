#include "io/lammps/lammps_data_writer.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "io/atoms/cell.hpp"
#include "io/atoms/elements.hpp"
#include "io/lammps/atom_styles.hpp"
#include "io/lammps/lammps_terms.hpp"

namespace a2::io {
namespace {

std::string counts_of_terms(const ModelListing& model) {
  std::string text;
  for (int kind = 0; kind < term::kinds; ++kind) {
    const TermListing& listing = model.bonded[kind];
    if (listing.types > 0)
      text += fmt::format("{1} {0}s\n{2} {0} types\n", term::names[kind], listing.count, listing.types);
  }
  return text;
}

void append_pair_coefficients(const Path& path, const PairListing& pairs, int types) {
  if (!pairs.coefficients) return;
  std::string text = fmt::format("\nPair{} Coeffs # {}\n\n", pairs.is_by_pair ? "IJ" : "", pairs.style);
  constexpr std::size_t batch_bytes = 1 << 20;
  for (int first = 1; first <= types; ++first) {
    for (int second = first; second <= (pairs.is_by_pair ? types : first); ++second) {
      if (pairs.is_by_pair) text += fmt::format("{} ", first);
      text += fmt::format("{} {}{}{}\n", second, pairs.row_style, pairs.row_style.empty() ? "" : " ",
                          fmt::join(pairs.coefficients(first, second), " "));
    }
    if (text.size() > batch_bytes || first == types) append_to_file(path, std::exchange(text, {}));
  }
}

std::string term_coefficients(const ModelListing& model) {
  std::string text;
  for (int kind = 0; kind < term::kinds; ++kind) {
    const TermListing& listing = model.bonded[kind];
    if (!listing.coefficients.empty()) text += fmt::format("\n{} Coeffs # {}\n\n", term_headings[kind], listing.style);
    for (std::size_t type = 0; type < listing.coefficients.size(); ++type)
      text += fmt::format("{} {}\n", type + 1, fmt::join(listing.coefficients[type], " "));
  }
  return text;
}

}  // namespace

void write_data_header(const Path& path, const BoxRecord& box, Index atoms, std::span<const double> masses,
                       const ModelListing& model) {
  std::string text = "LAMMPS data file written by a2solve";
  text += model.units.empty() ? "\n" : fmt::format(", units = {}\n", model.units);
  for (const std::string& comment : model.comments) text += fmt::format("#{}\n", comment);
  text += fmt::format("\n{} atoms\n{} atom types\n{}\n", atoms, masses.size(), counts_of_terms(model));
  for (int axis = 0; axis < 3; ++axis) {
    text += fmt::format("{0} {1} {2}lo {2}hi\n", box.low[axis], box.high[axis], "xyz"[axis]);
  }
  if (is_tilted(box)) text += fmt::format("{} xy xz yz\n", fmt::join(box.tilt, " "));
  text += "\nMasses\n\n";
  for (std::size_t type = 0; type < masses.size(); ++type) {
    const bool is_named = !model.elements.empty() && model.elements[type] != no_element;
    text += fmt::format("{} {}{}\n", type + 1, masses[type], is_named ? " # " + model.elements[type] : "");
  }
  write_file(path, text);
  append_pair_coefficients(path, model.pairs, static_cast<int>(masses.size()));
  append_to_file(path, term_coefficients(model));
}

std::string atom_lines(const ModelListing& model, Index first, std::span<const AtomRecord> atoms) {
  const AtomStyle style = atom_style_called(model.atom_style).value();
  const auto& [molecule, charge] = model.labels;
  fmt::memory_buffer text;
  const fmt::appender end(text);
  for (Index index = first; const auto& [id, type, image, r, velocity] : atoms) {
    if (index == 0) fmt::format_to(end, "\nAtoms # {}\n\n", model.atom_style);
    fmt::format_to(end, FMT_COMPILE("{} "), id);
    if (style.molecule) fmt::format_to(end, "{} ", molecule ? molecule(index) : 0);
    fmt::format_to(end, FMT_COMPILE("{} "), type);
    if (style.charge) fmt::format_to(end, "{} ", charge ? charge(index) : 0);
    fmt::format_to(end, FMT_COMPILE("{} {} {} {} {} {}\n"), r[0], r[1], r[2], image[0], image[1], image[2]);
    ++index;
  }
  return fmt::to_string(text);
}

std::string velocity_lines(Index first, std::span<const AtomRecord> atoms) {
  fmt::memory_buffer text;
  if (first == 0 && !atoms.empty()) fmt::format_to(fmt::appender(text), "\nVelocities\n\n");
  for (const auto& [id, type, image, position, v] : atoms)
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{} {} {} {}\n"), id, v[0], v[1], v[2]);
  return fmt::to_string(text);
}

std::string term_lines(const ModelListing& model, int kind, Range terms) {
  fmt::memory_buffer text;
  for (Index n = terms.begin; n < terms.end; ++n) {
    if (n == 0) fmt::format_to(fmt::appender(text), "\n{}s\n\n", term_headings[kind]);
    const auto [type, atoms] = model.bonded[kind].term(n);
    fmt::format_to(fmt::appender(text), "{} {} {}\n", n + 1, type,
                   fmt::join(std::span(atoms).first(term::atoms_in[kind]), " "));
  }
  return fmt::to_string(text);
}

}  // namespace a2::io
