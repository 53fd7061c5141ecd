#include "solver/md/case/groups.hpp"

#include <fmt/ranges.h>

#include <regex>

#include "base/errors.hpp"

namespace a2::md {

bool Groups::Selection::allows(Index number) const {
  const auto value = static_cast<double>(number);
  return !is_given() || std::ranges::binary_search(listed, value) ||
         (range.size() == 2 && value >= range[0] && value <= range[1]);
}

Groups::Selection Groups::read_selection(io::CaseFile& file, const std::string& list_key,
                                         const std::string& range_key) {
  const auto read_list = [&](const std::string& key) {
    if (key.empty() || !file.has(key)) return std::vector<double>();
    std::vector<double> numbers = file.number_list(key, io::non_negative);
    const auto is_whole = [](double number) { return number == std::floor(number); };
    if (numbers.empty() || !std::ranges::all_of(numbers, is_whole)) file.complain(key, "must list some whole numbers");
    return numbers;
  };
  Selection selection{read_list(list_key), read_list(range_key)};
  std::ranges::sort(selection.listed);
  if (!selection.range.empty() && selection.range.size() != 2) file.complain(range_key, "must be [first, last]");
  return selection;
}

Groups::Group Groups::read_group(io::CaseFile& file, const System& system, const std::string& name) const {
  const std::string section = "group." + name;
  Group group{name, std::nullopt, read_selection(file, section + ".types", ""),
              read_selection(file, section + ".molecules", section + ".molecule_range"),
              read_selection(file, section + ".ids", section + ".id_range")};
  if (file.has(section + ".where")) group.where = file.field(section + ".where");
  if (!group.where && !group.types.is_given() && !group.molecules.is_given() && !group.ids.is_given())
    file.complain(section, "must choose its atoms by where, types, molecules or ids");
  if (std::regex_match(name, std::regex("indenter|stage[0-9]+(_.*)?")))
    file.complain(section, "needs another name, since results that begin with this one are not a group's");
  if (system.cell.atoms.empty()) return group;
  for (const double type : group.types.listed) {
    if (type < 1 || type > system.declared_types()) {
      file.complain(section + ".types",
                    fmt::format("has {}, but the types are 1 to {}", type, system.declared_types()));
    }
  }
  // Each copy of the cell has its ids again, after those of the copy before.
  const auto last_id = static_cast<double>(system.cell.atoms.back().id);
  for (const double id : group.ids.listed) {
    const auto in_cell = static_cast<Index>(std::fmod(id - 1, last_id)) + 1;
    if (id > system.cells() * last_id || !io::index_of_id(system.cell.atoms, in_cell))
      file.complain(section + ".ids", fmt::format("has {}, but no atom has that id", id));
  }
  for (const double id : group.molecules.listed) {
    if (!system.cell.molecules.empty() && id > system.cells() * static_cast<double>(last_molecule_))
      file.complain(section + ".molecules", fmt::format("has {}, which is beyond the last molecule", id));
  }
  return group;
}

Groups Groups::read(io::CaseFile& file, const System& system) {
  Groups all;
  if (!system.cell.molecules.empty()) all.last_molecule_ = std::ranges::max(system.cell.molecules);
  for (const std::string& name : file.names_in("group")) all.groups_.push_back(all.read_group(file, system, name));
  if (all.size() > most_groups) {
    file.complain("group", fmt::format("there may be {} groups at most", most_groups));
    all.groups_.erase(all.groups_.begin() + most_groups, all.groups_.end());
  }

  return all;
}

std::optional<std::size_t> Groups::find(std::string_view name) const {
  const auto found = std::ranges::find(groups_, name, &Group::name);
  return found == groups_.end() ? std::nullopt : std::optional<std::size_t>(found - groups_.begin());
}

GroupBits Groups::read_name(io::CaseFile& file, const std::string& key) const {
  if (!file.has(key)) return all_atoms;
  const std::string name = file.text(key);
  const std::optional<std::size_t> n = find(name);
  if (!n) file.complain(key, fmt::format("is {:.80}, but the case has no such [group.NAME]", io::toml_text(name)));
  return n ? bit_of_group(*n) : all_atoms;
}

/// A constrained hydrogen is where its centre is, so that no plane cuts through a rigid molecule.
GroupBits Groups::of_atom(const System& system, const MolecularTopology& topology, Index index) const {
  GroupBits bits = all_atoms;
  if (groups_.empty()) return bits;
  const io::AtomRecord named = system.named_atom(index);
  const Index in_cell = std::ssize(system.cell.atoms);
  Index molecule = system.cell.molecules.empty() ? 0 : system.cell.molecules[index % in_cell];
  if (molecule != 0) molecule += index / in_cell * last_molecule_;
  std::optional<Xyz> position;
  for (std::size_t n = 0; n < groups_.size(); ++n) {
    const Group& group = groups_[n];
    if (!group.types.allows(named.type) || !group.ids.allows(named.id) || !group.molecules.allows(molecule)) continue;
    if (group.where && !position) position = system.atom(topology.constraint_centre(index)).position;
    const double value = group.where ? (*group.where)((*position)[0], (*position)[1], (*position)[2]) : 1;
    if (std::isnan(value)) {
      throw InputError(fmt::format("group.{}.where: is not a number at ({:.5g}), where atom {} is", group.name,
                                   fmt::join(*position, ", "), named.id));
    }
    if (value > 0) bits |= bit_of_group(n);
  }
  return bits;
}

void Groups::count(io::CaseFile& file, const System& system, const MolecularTopology& topology) {
  constexpr double most_atoms_to_sort = 0x1p31;
  const bool cells_differ = std::ranges::any_of(
      groups_, [](const Group& group) { return group.where || group.ids.is_given() || group.molecules.is_given(); });
  if (cells_differ && system.size() > most_atoms_to_sort)
    return file.complain("group", "of over 2^31 atoms, groups can be chosen only by type");
  const Index atoms = cells_differ ? system.count() : std::ssize(system.cell.atoms);
  const double weight = cells_differ ? 1 : system.cells();
  for (Index index = 0; index < atoms; ++index) {
    const GroupBits bits = of_atom(system, topology, index);
    Population& population = populations_.try_emplace(bits, Population{0, 0, index, {}}).first->second;
    population.atoms += weight;
    population.by_type[system.type_index(index)] += weight;
    population.constraints +=
        weight * topology.constraint_clusters[topology.template_of(index).constraint_cluster].constraints();
    if (const Index centre = topology.constraint_centre(index); centre != index)
      splitting_clusters_ |= bits ^ of_atom(system, topology, centre);
  }
  const Region region = system.box().bounding_region();
  for (std::size_t n = 0; n < groups_.size(); ++n) {
    if (atoms_in(bit_of_group(n)) > 0) continue;
    const std::string extent = fmt::format(". The box reaches from ({:.5g}) to ({:.5g})", fmt::join(region.low, ", "),
                                           fmt::join(region.low + region.size, ", "));
    file.complain("group." + name(n), "has no atoms" + (groups_[n].where ? extent : ""));
  }
}

double Groups::atoms_in(GroupBits group) const {
  double atoms = 0;
  for (const auto& [bits, population] : populations_) atoms += (bits & group) != 0 ? population.atoms : 0;
  return atoms;
}

}  // namespace a2::md
