// The case's [group.NAME] sections, as far as they say which atoms are in each. stages.hpp has what is done to them.
#pragma once

#include <map>

#include "kernels/md/atoms/groups.hpp"
#include "solver/md/case/forces/topology.hpp"

namespace a2::md {

/// The atoms that are in just the same groups.
struct Population {
  double atoms = 0;
  double constraints = 0;
  Index first = 0;                ///< The index of one of them, for messages.
  std::map<int, double> by_type;  ///< The atoms of each type, from 0.
};

class Groups {
 public:
  static Groups read(io::CaseFile& file, const System& system);

  /// Counts the atoms, and complains of a group that has none. The file must be sound.
  void count(io::CaseFile& file, const System& system, const MolecularTopology& topology);

  bool empty() const { return groups_.empty(); }
  std::size_t size() const { return groups_.size(); }
  const std::string& name(std::size_t n) const { return groups_[n].name; }
  std::optional<std::size_t> find(std::string_view name) const;

  /// Reads a key that names a group. Without the key, it is all atoms.
  GroupBits read_name(io::CaseFile& file, const std::string& key) const;

  /// The groups of the atom with this index. They follow from its first position, and never change.
  GroupBits of_atom(const System& system, const MolecularTopology& topology, Index index) const;

  const std::map<GroupBits, Population>& populations() const { return populations_; }
  double atoms_in(GroupBits group) const;
  /// The groups that have some atoms of a constraint cluster, and not the others.
  GroupBits splitting_clusters() const { return splitting_clusters_; }

 private:
  /// Sorted numbers, and a range of them. One that has neither allows any number.
  struct Selection {
    std::vector<double> listed;
    std::vector<double> range;

    bool is_given() const { return !listed.empty() || !range.empty(); }
    bool allows(Index number) const;
  };

  /// An atom must meet all of these.
  struct Group {
    std::string name;
    std::optional<io::FieldExpression> where;
    Selection types, molecules, ids;
  };

  static Selection read_selection(io::CaseFile& file, const std::string& list_key, const std::string& range_key);
  Group read_group(io::CaseFile& file, const System& system, const std::string& name) const;

  std::vector<Group> groups_;
  Index last_molecule_ = 0;  ///< The highest molecule id in the system's cell.
  std::map<GroupBits, Population> populations_;
  GroupBits splitting_clusters_ = 0;
};

}  // namespace a2::md
