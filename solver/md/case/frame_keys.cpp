#include "solver/md/case/frame_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "solver/method/idle_key.hpp"

namespace a2::md {
namespace {

using Chosen = std::set<std::string>;

/// Reads a list of some of the options.
Chosen read_some_of(io::CaseFile& file, const std::string& key, const std::vector<std::string>& options) {
  Chosen chosen;
  for (const std::string& name : file.text_list(key)) {
    if (std::ranges::count(options, name) == 0) {
      file.complain(
          key, fmt::format(R"(may list "{}", but not {:.60})", fmt::join(options, R"(", ")"), io::toml_text(name)));
    }
    if (!chosen.insert(name).second) file.complain(key, fmt::format("lists {:.60} twice", io::toml_text(name)));
  }
  return chosen;
}

Chosen read_formats(io::CaseFile& file, const std::string& key) {
  if (file.has_list(key)) {
    Chosen formats = read_some_of(file, key, {"h5md", "dump", "xyz"});
    if (formats.empty()) file.complain(key, "must list at least one format");
    return formats;
  }
  const std::string format = file.choice(key, {"h5md", "dump", "xyz", "both"}, "h5md");
  return format == "both" ? Chosen{"h5md", "dump"} : Chosen{format};
}

}  // namespace

void read_frame_keys(io::CaseFile& file, MdCase& md) {
  const std::string format_key = "output.trajectory_format";
  const std::string measures_key = "output.per_atom";
  const Chosen formats = read_formats(file, format_key);
  const Chosen measures = file.has(measures_key) ? read_some_of(file, measures_key, {"energy", "stress"}) : Chosen();
  if (!file.has("output.trajectory_every") && !file.has("output.trajectory_interval")) {
    const std::string reason =
        "no frame would be written without output.trajectory_every or output.trajectory_interval";
    method::refuse_if_idle(file, format_key, formats != Chosen{"h5md"}, reason);
    method::refuse_if_idle(file, measures_key, !measures.empty(), reason);
    return;
  }
  md.writes_h5md = formats.contains("h5md");
  md.writes_dump = formats.contains("dump");
  md.writes_xyz = formats.contains("xyz");
  md.writes_atom_energy = measures.contains("energy");
  md.writes_atom_stress = measures.contains("stress");
}

}  // namespace a2::md
