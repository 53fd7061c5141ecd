// Reads [pair] for a Stillinger-Weber or a Tersoff potential: finds the file's entry for each triplet of atom types.
#include <fmt/ranges.h>

#include "base/errors.hpp"
#include "io/atoms/elements.hpp"
#include "io/lammps/potential_files.hpp"
#include "kernels/device/combine.hpp"
#include "solver/md/case/forces/element_matching.hpp"

namespace a2::md {
namespace {

// The numbers of an entry, in the files' order. A pair's own are those of the triplet (i, j, j).

struct StillingerWeberEntry {
  static constexpr std::string_view title = "Stillinger-Weber";

  double epsilon, sigma, a, lambda, gamma, cos_theta0, big_a, big_b, p, q, tolerance;

  std::string mistake(bool /*is_of_pair*/) const {
    const bool is_negative = std::min({epsilon, sigma, a, lambda, gamma, big_a, big_b, p, q, tolerance}) < 0;
    return is_negative ? "only costheta0 may be negative" : "";
  }

  /// A tolerance ends the potential where its exponentials have fallen to that, as in LAMMPS.
  double cutoff(bool is_of_pair) const {
    constexpr double most_tolerance = 0.01;
    const double less = tolerance > 0 ? std::min(gamma, 1.0) / std::log(std::min(tolerance, most_tolerance)) : 0;
    return is_of_pair ? (a + less) * sigma : 0;
  }

  StillingerWeberPair pair() const {
    return {big_a * epsilon, big_b, p, q, sigma, a * sigma, gamma * sigma, cutoff(true)};
  }

  /// LAMMPS takes whichever of (i, j, k) and (i, k, j) its neighbour list has first, so the two must all but agree.
  std::optional<StillingerWeberTriplet> triplet(const StillingerWeberEntry& swapped) const {
    const double own = lambda * epsilon;
    const double other = swapped.lambda * swapped.epsilon;
    if (std::abs(own - other) > 0.01 * own || (own > 0 && std::abs(cos_theta0 - swapped.cos_theta0) > 1e-3)) return {};
    return StillingerWeberTriplet{(own + other) / 2, (cos_theta0 + swapped.cos_theta0) / 2};
  }
};

struct TersoffEntry {
  static constexpr std::string_view title = "Tersoff";

  double m, gamma, lambda3, c, d, cos_theta0, n, beta, lambda2, big_b, big_r, big_d, lambda1, big_a;

  std::string mistake(bool is_of_pair) const {
    if (m != 1 && m != 3) return "m must be 1 or 3";
    if (std::min({gamma, c, d, n, beta, lambda2, big_b, big_r, big_d, lambda1, big_a}) < 0)
      return "only lambda3 and costheta0 may be negative";
    if (big_d > big_r) return "D must not exceed R";
    if (d == 0 && c * gamma * big_r > 0) return "d must not be zero";
    return is_of_pair && n == 0 && big_b * big_r > 0 ? "n must not be zero" : "";
  }

  double cutoff(bool /*is_of_pair*/) const { return big_r + big_d; }

  // The floors keep a zero, in an entry that gives no force, from making NaN.

  TersoffPair pair() const {
    return {big_a, lambda1, big_b, lambda2, std::log(std::max(beta, 1e-300)), std::max(n, 1e-9), big_r, inverse_d()};
  }

  std::optional<TersoffTriplet> triplet(const TersoffEntry& /*swapped*/) const {
    const double d2 = std::max(d * d, 1e-18);
    return TersoffTriplet{gamma,
                          gamma > 0 ? c * c / d2 : 0,
                          d2,
                          cos_theta0,
                          m == 1 ? lambda3 : 0,
                          m == 3 ? std::pow(lambda3, 3) : 0,
                          big_r,
                          inverse_d()};
  }

  double inverse_d() const { return 1 / std::max(big_d, 1e-9); }
};

template <class Entry, class Rows>
class ManyBodyReader {
 public:
  ManyBodyReader(io::CaseFile& file, const System& system) : file_(file), system_(system) {}

  Potential read() && {
    constexpr int most_many_body_types = 64;
    potential_.file = file_.path("pair.file");
    potential_.many_body = Rows();
    try {
      if (!potential_.file.empty())
        source_ = io::read_triplet_file(potential_.file, std::tuple_size_v<DoublesOf<Entry>>);
    } catch (const InputError& error) {
      file_.complain("pair.file", error.what());
    }
    potential_.units = source_.units;
    std::vector<double> masses;
    masses.reserve(source_.elements.size());
    for (const std::string& element : source_.elements) masses.push_back(io::standard_mass(element).value_or(0));
    if (system_.cell.types > most_many_body_types) file_.complain("pair.style", "takes 64 atom types at most");
    if (match_elements(file_, system_, source_.elements, masses, potential_).empty()) return std::move(potential_);

    Rows rows;
    for (const int i : system_.type_numbers) {
      for (const int j : system_.type_numbers) {
        rows.pairs.push_back(entry(i, j, j).pair());
        for (const int k : system_.type_numbers) rows.triplets.push_back(triplet(i, j, k));
      }
    }
    if (potential_.cutoff <= 0) file_.complain("pair.file", "gives these elements no range");
    potential_.many_body = std::move(rows);
    potential_.description =
        fmt::format("{} from {}, cut at {:g}", Entry::title, potential_.file.filename().string(), potential_.cutoff);
    return std::move(potential_);
  }

 private:
  std::array<std::string, 3> names(int i, int j, int k) const {
    return {potential_.elements[i - 1], potential_.elements[j - 1], potential_.elements[k - 1]};
  }

  /// The entry of three types. It is zeros if atoms lack one of them, and after a complaint.
  Entry entry(int i, int j, int k) {
    if (!system_.uses_type(i) || !system_.uses_type(j) || !system_.uses_type(k)) return {};
    const std::array elements = names(i, j, k);
    const auto found = source_.entries.find(elements);
    if (found == source_.entries.end()) {
      file_.complain("pair.file", fmt::format("{} has no entry for the triplet {}", potential_.file.string(),
                                              fmt::join(elements, " ")));
      return {};
    }
    DoublesOf<Entry> values{};
    std::ranges::copy(found->second.values, values.begin());
    const auto entry = std::bit_cast<Entry>(values);
    const bool is_of_pair = elements[1] == elements[2];
    if (const std::string mistake = entry.mistake(is_of_pair); !mistake.empty())
      file_.complain("pair.file", fmt::format("{}:{}: {}", potential_.file.string(), found->second.line, mistake));
    potential_.cutoff = std::max(potential_.cutoff, entry.cutoff(is_of_pair));
    return entry;
  }

  auto triplet(int i, int j, int k) {
    const auto row = entry(i, j, k).triplet(entry(i, k, j));
    if (!row) {
      file_.complain("pair.file", fmt::format("the entries for {} and {} are for the same angle, but disagree",
                                              fmt::join(names(i, j, k), " "), fmt::join(names(i, k, j), " ")));
    }
    return row.value_or(typename decltype(row)::value_type());
  }

  io::CaseFile& file_;
  const System& system_;
  io::TripletFile source_;
  Potential potential_;
};

}  // namespace

Potential read_stillinger_weber_potential(io::CaseFile& file, const System& system) {
  return ManyBodyReader<StillingerWeberEntry, StillingerWeberRows>(file, system).read();
}

Potential read_tersoff_potential(io::CaseFile& file, const System& system) {
  return ManyBodyReader<TersoffEntry, TersoffRows>(file, system).read();
}

}  // namespace a2::md
