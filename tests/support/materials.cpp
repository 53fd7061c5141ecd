#include "tests/support/materials.hpp"

#include <fmt/ranges.h>

#include "tests/support/numbers.hpp"

namespace a2::test {
namespace {

/// Files whose numbers differ wherever their formats allow.
void write_many_body_files(const Path& folder) {
  std::string stillinger_weber;
  std::string tersoff;
  constexpr std::array names{"Aa", "Bb"};
  for (int n = 0; n < 8; ++n) {
    const auto [i, j, k] = std::array{n / 4, n / 2 % 2, n % 2};
    const std::string triplet = fmt::format("{} {} {}", names[i], names[j], names[k]);
    const int both = j + k;
    stillinger_weber += fmt::format("{} 2 {} 1.8 {} {} {} 7 0.6 {} {} 0\n", triplet, 2 + 0.03 * (i + j), 3 + i + both,
                                    1.2 + 0.1 * (i + j), -0.3 + 0.02 * (i + 2 * both), 4 + 0.5 * i * j, 0.3 * i * j);
    tersoff += fmt::format("{} {} {} {} 4.8 2 {} {} 0.3 1.3 {} {} 0.4 3.2 3260\n", triplet, 3 - 2 * i, 1 + 0.1 * n,
                           1.3 - 0.1 * k, 0.05 * n - 0.2, 0.8 + 3 * i + j, 95 + 5 * (i + j), 2.9 + 0.1 * (i + k));
  }
  io::write_file(folder / "made-up.sw", stillinger_weber);
  io::write_file(folder / "made-up.tersoff", tersoff);
}

void write_tabulated_files(const Path& folder) {
  std::string table = "SOFT\nN 300\n\n";
  for (int n = 1; n <= 300; ++n) {
    const double r = 1 + n / 100.0;
    table += fmt::format("{} {} {} {}\n", n, r, 0.1 * std::pow(4 - r, 4), 0.4 * std::pow(4 - r, 3));
  }
  io::write_file(folder / "made-up.table", table);

  std::string eam = "\n\n\n1 Si\n401 0.05 401 0.01 4\n14 28 4 fcc\n";
  for (int n = 0; n <= 400; ++n) eam += fmt::format("{}\n", 2.5e-4 * n * n - 0.1 * n);
  for (const double weight : {0.1, 0.02}) {
    for (int n = 0; n <= 400; ++n) eam += fmt::format("{}\n", weight * std::pow(4 - 0.01 * n, 4));
  }
  io::write_file(folder / "made-up.eam.alloy", eam);
}

const std::string formulas = R"keys(pair={style="formula", shift="force", pairs=[
    {first=1, second=1, energy="900*exp(-r/0.3) - 2/r^6", cutoff=4},
    {first=2, second=1, energy="1400*exp(-r/0.31)", cutoff=3.7},
    {first=2, second=2, energy="0.2*cos(3*r)/r^2", cutoff=4.5}]})keys";
const std::string uncharged = "coulomb.style='none'";

}  // namespace

const std::string_view Compound::case_text = R"(
  md = { units = "metal", precision = "double", skin = 0.6 }
  system.data_file = "atoms.data"
  time.dt = 0.001)";

const std::map<std::string, std::vector<std::string>> Compound::potentials{
    {"sw", {uncharged, "pair={style='sw', file='made-up.sw', elements=['Aa', 'Bb']}"}},
    {"tersoff", {uncharged, "pair={style='tersoff', file='made-up.tersoff', elements=['Bb', 'Aa']}"}},
    {"eam",
     {uncharged, "pair={style='eam', file='made-up.eam.alloy', elements=['Si', 'Si']}", "system.masses=[28, 40]"}},
    {"formula", {uncharged, formulas}},
    {"table", {uncharged, R"(pair={style="table", file="made-up.table", pairs=[{first=1, second=1, keyword="SOFT"},
        {first=1, second=2, keyword="SOFT"}, {first=2, second=2, keyword="SOFT"}]})"}},
    {"charges", {formulas, "coulomb.accuracy=1e-4"}},
    {"slab", {formulas, "coulomb.accuracy=1e-4", "boundary.z='wall'"}}};

Compound::Compound(const std::array<int, 3>& points, bool is_slab) {
  Dice dice(7);
  const auto random = [&](double size) {
    const std::vector<double> values = dice.reals(3, -size, size);
    return Xyz{values[0], values[1], values[2]};
  };
  for (int n = 0; n < points[0] * points[1] * points[2]; ++n) {
    const md::Int3 point{n % points[0], n / points[0] % points[1], n / points[0] / points[1]};
    atoms.push_back({2 * n + 1,
                     1 + (point[0] + point[1] + point[2]) % 2,
                     {},
                     md::as_real(point) + Xyz{0.5, 0.5, 0.5} + random(0.08),
                     random(3)});
  }
  const double leaning = is_slab ? 0 : 1;
  box = {{0, 0, leaning - 1}, md::as_real(points) + Xyz{0, 0, 1 - leaning}, {2, -2 * leaning, 2 * leaning}};
  deform({{2.4, 2.45, 2.35}, {-0.1, 0.15 * leaning, -0.2 * leaning}});
}

void Compound::deform(const md::UpperTriangular& stretch) {
  const md::UpperTriangular edges = stretch * md::UpperTriangular{box.high - box.low, box.tilt};
  box = {stretch * box.low, stretch * box.low + edges.diagonal, edges.shear};
  for (io::AtomRecord& atom : atoms) atom.position = stretch * atom.position;
}

void Compound::write(const Path& folder) const {
  std::string text = fmt::format("\n\n{} atoms\n2 atom types\n{} xy xz yz\n", atoms.size(), fmt::join(box.tilt, " "));
  for (int axis = 0; axis < 3; ++axis)
    text += fmt::format("{0} {1} {2}lo {2}hi\n", box.low[axis], box.high[axis], "xyz"[axis]);
  text += "\nMasses\n\n1 28\n2 40\n\nAtoms # charge\n\n";
  for (const io::AtomRecord& atom : atoms)
    text += fmt::format("{} {} {} {}\n", atom.id, atom.type, 1.5 - atom.type, fmt::join(atom.position, " "));
  text += "\nVelocities\n\n";
  for (const io::AtomRecord& atom : atoms) text += fmt::format("{} {}\n", atom.id, fmt::join(atom.velocity, " "));
  io::write_file(folder / "atoms.data", text);
  write_many_body_files(folder);
  write_tabulated_files(folder);
}

}  // namespace a2::test
