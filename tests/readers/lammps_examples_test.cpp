// Every data file and EAM table in Debian 12's lammps-examples and lammps-data, read where it lies.
#include <gmock/gmock.h>

#include <map>
#include <regex>

#include "base/errors.hpp"
#include "io/files/line_reader.hpp"
#include "io/lammps/eam_file.hpp"
#include "io/lammps/lammps_data.hpp"

namespace a2::test {
namespace {

using Tally = std::map<std::string, int>;

constexpr const char* root = "/usr/share/lammps";

template <class Wanted>
std::vector<Path> files_that(const Wanted& wanted) {
  std::vector<Path> paths;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
    if (!entry.is_symlink() && entry.is_regular_file() && wanted(entry.path())) paths.push_back(entry.path());
  }
  return paths;
}

/// Data files have all sorts of names, so they are known by a box and a count of types near the top.
bool is_data_file(const Path& path) {
  bool has_box = false;
  bool has_types = false;
  try {
    for (io::LineReader lines(path); lines.line() < 50 && lines.next();) {
      const std::string text = io::joined(lines.words());
      has_box = has_box || text.ends_with(" xlo xhi");
      has_types = has_types || text.ends_with(" atom types");
    }
  } catch (const InputError&) {
    return false;  // Binary.
  }
  return has_box && has_types;
}

/// "loads", or the first of `features` that the refusal names, or else the whole refusal.
template <class Read>
std::string outcome(const Path& path, std::initializer_list<const char*> features, const Read& read) {
  try {
    read();
    return "loads";
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), testing::StartsWith(path.string()));
    const std::string cause = std::string(error.what()).substr(path.string().size());
    EXPECT_THAT(cause, testing::ContainsRegex("^:[0-9]+: "));
    for (const char* feature : features) {
      if (cause.find(feature) != std::string::npos) return feature;
    }
    return error.what();
  }
}

std::string data_outcome(const Path& path, const std::string& style) {
  return outcome(path,
                 {"class2", "CMAP", "hybrid angle", "lj9_6", "the mass", "ellipsoids", "bodies", "lines are",
                  "triangles", "section", "system.atom_style", "electron", "atom style"},
                 [&] { io::read_lammps_data(path, style); });
}

class LammpsExamples : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(Path(root) / "examples") || !std::filesystem::exists(Path(root) / "potentials")) {
      GTEST_SKIP() << "Needs LAMMPS: apt-get install lammps-examples lammps-data";
    }
  }
};

TEST_F(LammpsExamples, EveryDataFileLoadsOrIsRefusedByFeature) {
  Tally tally;
  Tally once_told;
  for (const Path& path : files_that(is_data_file)) {
    const std::string result = data_outcome(path, "");
    ++tally[result];
    if (result != "system.atom_style") continue;
    ++once_told[data_outcome(path, "molecular") == "loads" ? "loads as molecular" : data_outcome(path, "charge")];
  }
  EXPECT_EQ(tally, (Tally{{"loads", 158},
                          {"system.atom_style", 39},
                          {"electron", 22},
                          {"atom style", 15},
                          {"ellipsoids", 11},
                          {"class2", 7},
                          {"bodies", 3},
                          {"hybrid angle", 2},
                          {"section", 3},
                          {"lines are", 2},
                          {"CMAP", 1},
                          {"lj9_6", 1},
                          {"the mass", 1},
                          {"triangles", 1}}));
  EXPECT_EQ(once_told, (Tally{{"loads", 32}, {"loads as molecular", 3}, {"atom style", 4}}));
}

TEST_F(LammpsExamples, EveryEamTableLoadsOrIsRefusedByFeature) {
  const std::regex name(R"(.*\.(eam|eam\.alloy|eam\.fs|eam\.he|cdeam|adp)(\.gz)?)");
  Tally tally;
  for (const Path& path :
       files_that([&](const Path& file) { return std::regex_match(file.filename().string(), name); })) {
    ++tally[outcome(path, {"ADP", "eam/cd", "eam/he"}, [&] { io::read_eam_file(path); })];
  }
  EXPECT_EQ(tally, (Tally{{"loads", 42}, {"ADP", 2}, {"eam/cd", 1}, {"eam/he", 1}}));
}

}  // namespace
}  // namespace a2::test
