// Reads [pair] for an analytic style, and merges the parameters that the case lists with those that its system brings.
#include <fmt/core.h>

#include <numbers>

#include "solver/md/case/forces/potential.hpp"

namespace a2::md {
namespace {

using ByPair = AnalyticPotential::ByPair;

/// The relative round-off in the parameters of a data file, which often have six digits.
constexpr double six_digits = 1e-5;

class AnalyticReader {
 public:
  AnalyticReader(io::CaseFile& file, const System& system, const PairStyle& style)
      : file_(file), system_(system), style_(style), source_(system.cell.pairs) {
    analytic_.style = &style;
  }

  Potential read() && {
    takes_source_ = read_whether_to_take_source();
    potential_.cutoff = file_.number("pair.cutoff", io::positive, default_cutoff());
    read_shift_and_tail();
    read_mixing_rule();
    read_parameters();
    if (!file_.is_sound()) return std::move(potential_);
    style_.has_mixing_rule() ? check_mixing_rule() : check_every_pair_is_given();
    if (analytic_.has_tail) add_tail();
    potential_.description =
        fmt::format("{}, cut at {:g}, {}{}", style_.names.title, potential_.cutoff,
                    analytic_.shift == Shift::none ? "not shifted" : name_of(analytic_.shift) + " shifted",
                    analytic_.has_tail ? ", with tail corrections" : "");
    return std::move(potential_);
  }

 private:
  /// Why one of the source's entries cannot be taken, and the key that settles it.
  struct Objection {
    std::string key;
    std::string problem;
  };

  bool source_has_style() const { return source_.style == style_.names.key; }
  bool are_used(const std::pair<int, int>& types) const {
    return system_.uses_type(types.first) && system_.uses_type(types.second);
  }

  /// The pairs of unlike types that atoms have, lower type first.
  std::vector<std::pair<int, int>> used_unlike_pairs() const {
    std::vector<std::pair<int, int>> pairs;
    for (const int first : system_.type_numbers) {
      for (const int second : system_.type_numbers) {
        if (first < second && are_used({first, second})) pairs.emplace_back(first, second);
      }
    }
    return pairs;
  }

  bool read_whether_to_take_source() {
    const char* const key = "pair.from_data_file";
    if (!file_.has(key)) return true;
    if (!system_.cell.atoms.empty() && (system_.data_file.empty() || source_.entries.empty()))
      file_.complain(key, "would have no effect, since no data file has pair coefficients");
    return file_.flag(key, true);
  }

  /// The cutoff among the source's defaults, or else that of its entries, if they all have one.
  std::optional<double> default_cutoff() {
    if (system_.defaults.cutoff || !takes_source_ || !source_has_style()) return system_.defaults.cutoff;
    const auto has_cutoff = [](const io::PairEntry& entry) { return entry.cutoff > 0.0; };
    const auto with = std::ranges::find_if(source_.entries, has_cutoff);
    if (with == source_.entries.end()) return std::nullopt;
    const auto without = std::ranges::find_if_not(source_.entries, has_cutoff);
    if (without != source_.entries.end() && !file_.has("pair.cutoff")) {
      file_.complain("pair.cutoff",
                     fmt::format("must be given, since {} has a cutoff and {} has none. All pairs share one",
                                 system_.source_of(with->line), system_.source_of(without->line)));
    }
    return with->cutoff;
  }

  void read_shift_and_tail() {
    const CaseDefaults& defaults = system_.defaults;
    const bool source_shifts_force = takes_source_ && source_has_style() && source_.shifts_force;
    const std::string shift =
        file_.choice("pair.shift", pair_shifts, defaults.shift.value_or(source_shifts_force ? "force" : "none"));
    analytic_.shift = shift == "force" ? Shift::force : shift == "energy" ? Shift::energy : Shift::none;

    const char* const key = "pair.tail";
    const bool is_shifted = analytic_.shift != Shift::none;
    analytic_.has_tail = file_.flag(key, defaults.has_tail && !is_shifted && style_.tail != nullptr);
    if (!analytic_.has_tail) return;
    if (style_.tail == nullptr) file_.complain(key, fmt::format("is not supported for {} pairs", style_.names.title));
    if (is_shifted) file_.complain(key, "corrects an unshifted potential, so pair.shift must be \"none\"");
    if (system_.has_walls()) file_.complain(key, "needs a box that is periodic along every axis");
    if (system_.vacuum != Xyz{} || file_.has_section("surface_tension"))
      file_.complain(key, "must be false beside a surface, since it is for a uniform fluid. Use a longer cutoff");
  }

  void read_mixing_rule() {
    const char* const key = "pair.mix";
    if (style_.has_mixing_rule()) {
      analytic_.mixes_arithmetically =
          file_.choice(key, mixing_rules, system_.defaults.mix.value_or("geometric")) == "arithmetic";
    } else if (file_.has(key)) {
      file_.complain(key, fmt::format("would have no effect, since {} pairs have no mixing rule. List the unlike pairs "
                                      "in pair.pairs",
                                      style_.names.title));
    }
  }

  void read_parameters() {
    ByPair& given = analytic_.given = listed_by_case();
    const bool was_sound = file_.is_sound();
    const ByPair from_source = takes_source_ ? left_to_source() : ByPair();
    const bool has_objection = was_sound && !file_.is_sound();
    given.insert(from_source.begin(), from_source.end());
    if (file_.has("pair.types")) {
      // Runs from before this key left all of the file aside, so a stored run must show whether its cross terms acted.
      const auto is_used_cross_term = [&](const ByPair::value_type& entry) {
        return entry.first.first != entry.first.second && are_used(entry.first);
      };
      file_.settings().imply("pair.from_data_file", "false");
      if (std::ranges::any_of(from_source, is_used_cross_term)) file_.settings().set("pair.from_data_file", "true");
    }
    for (int type = 1; type <= system_.declared_types() && !has_objection; ++type) {
      const bool was_missing = given.try_emplace({type, type}, style_.parameters.size(), 0.0).second;
      if (was_missing && system_.uses_type(type))
        file_.complain("pair.types", fmt::format("has no {} for type {}", style_.list_keys(), type));
    }
  }

  /// The parameters in `pair.types` and `pair.pairs`.
  ByPair listed_by_case() {
    const int types = system_.declared_types();
    const io::Bounds a_type = types > 0 ? io::Bounds{.least = 1, .most = static_cast<double>(types)} : io::positive;
    ByPair listed;
    const auto add = [&](const std::string& entry, Index first, Index second) {
      PairValues values;
      for (const PairParameter& parameter : style_.parameters)
        values.push_back(file_.number(fmt::format("{}.{}", entry, parameter.key), {.least = parameter.least}));
      if (!listed.emplace(std::minmax<int>(first, second), values).second && file_.is_sound())
        file_.complain(entry, "repeats an earlier entry's types");
    };
    for (const std::string& entry : file_.tables_in("pair.types")) {
      const Index type = file_.integer(entry + ".type", a_type);
      add(entry, type, type);
    }
    for (const std::string& entry : file_.tables_in("pair.pairs")) {
      const Index first = file_.integer(entry + ".first", a_type);
      add(entry, first, file_.integer(entry + ".second", a_type));
    }
    return listed;
  }

  /// The source's parameters for the pairs that the case does not list. Unusable ones matter only if atoms need them.
  ByPair left_to_source() {
    ByPair taken;
    for (const io::PairEntry& entry : source_.entries) {
      const std::pair<int, int> types = std::minmax(entry.first_type, entry.second_type);
      if (analytic_.given.contains(types)) continue;
      std::optional<Objection> objection = objection_to(entry);
      if (!objection) {
        if (taken.try_emplace(types, entry.values).first->second == entry.values) continue;
        objection = {"pair.types", fmt::format("is needed, since the coefficients at {} disagree with earlier ones",
                                               system_.source_of(entry.line))};
      }
      if (!are_used(types)) continue;
      file_.complain(objection->key,
                     objection->problem + ". pair.from_data_file = false leaves all the file's coefficients aside");
      break;
    }
    return taken;
  }

  std::optional<Objection> objection_to(const io::PairEntry& entry) const {
    const auto place = [&] { return system_.source_of(entry.line); };
    const char* const key = entry.first_type == entry.second_type ? "pair.types" : "pair.pairs";
    if (entry.has_own_1_4) {
      return Objection{key, fmt::format("is needed, since {} has four coefficients, as for CHARMM, whose own epsilon "
                                        "and sigma for 1-4 pairs are not supported",
                                        place())};
    }
    if (!source_has_style() || !style_.accepts(entry.values)) {
      const bool names_other = !source_has_style() && !source_.name_in_source.empty();
      return Objection{key, fmt::format("is needed, since the coefficients at {} are not {}{}", place(),
                                        style_.list_keys(), names_other ? ", but for " + source_.name_in_source : "")};
    }
    if (!source_.doubt.empty() && !file_.has("pair.style")) {
      return Objection{"pair.style", fmt::format(R"(must be given as "{}" to take the coefficients at {}, since {})",
                                                 style_.names.key, place(), source_.doubt)};
    }
    if (entry.cutoff && std::abs(*entry.cutoff - potential_.cutoff) > six_digits * potential_.cutoff) {
      return Objection{"pair.cutoff", fmt::format("{} has a cutoff of {} for one pair, and all pairs must share one",
                                                  place(), *entry.cutoff)};
    }
    return std::nullopt;
  }

  void check_every_pair_is_given() {
    for (const auto& [first, second] : used_unlike_pairs()) {
      if (analytic_.given.contains({first, second})) continue;
      return file_.complain("pair.pairs", fmt::format("has no {} for types {} and {}, and {} pairs have no mixing rule",
                                                      style_.list_keys(), first, second, style_.names.title));
    }
  }

  /// Checks that the mixing rule acts, or agrees with all that is listed. A file for CHARMM or AMBER needs it stated,
  /// since theirs is not the default.
  void check_mixing_rule() {
    const char* const key = "pair.mix";
    const auto agree = [](double a, double b) { return std::abs(a - b) <= six_digits * b; };
    bool any_is_mixed = false;
    bool all_follow_rule = true;
    for (const auto& [first, second] : used_unlike_pairs()) {
      any_is_mixed |= !analytic_.given.contains({first, second});
      all_follow_rule &= std::ranges::equal(analytic_.of(first, second), analytic_.mixed(first, second), agree);
    }
    if (any_is_mixed) {
      if (file_.has(key) || !source_.usually_mixes_arithmetically) return;
      return file_.complain(key,
                            fmt::format(R"(must be given, since {} is for CHARMM or AMBER, whose rule is "arithmetic")",
                                        system_.data_file.string()));
    }

    file_.settings().disregard(key);
    const auto is_unlike = [](const io::PairEntry& entry) { return entry.first_type != entry.second_type; };
    if (!all_follow_rule && takes_source_ && std::ranges::any_of(source_.entries, is_unlike)) {
      if (file_.has(key)) {
        file_.complain(key, fmt::format("would have no effect, since {} lists every pair of types. Remove it, or mix "
                                        "them anew with pair.types and pair.from_data_file = false",
                                        system_.data_file.string()));
      }
      file_.settings().erase(key);
    } else if ((!all_follow_rule || system_.used_types() == 1) && analytic_.mixes_arithmetically &&
               system_.defaults.mix != "arithmetic") {
      file_.complain(key, "would have no effect, since no pair of unlike types is left to mix");
    }
  }

  /// Sums the tail corrections over all pairs of atoms.
  void add_tail() {
    const std::vector<double> counts = system_.count_by_type();
    const std::vector<int>& numbers = system_.type_numbers;
    for (std::size_t first = 0; first < counts.size(); ++first) {
      for (std::size_t second = 0; second < counts.size(); ++second) {
        const double weight = 2 * std::numbers::pi * counts[first] * counts[second];
        const PairTail tail = style_.tail(analytic_.of(numbers[first], numbers[second]), potential_.cutoff);
        potential_.tail_energy += weight * tail.energy;
        potential_.tail_virial += weight * tail.virial;
      }
    }
  }

  io::CaseFile& file_;
  const System& system_;
  const PairStyle& style_;
  const io::PairParameters& source_;  ///< The parameters of the data file or the preset.
  bool takes_source_ = true;
  Potential potential_;
  AnalyticPotential& analytic_ = potential_.analytic.emplace();
};

}  // namespace

Potential read_analytic_potential(io::CaseFile& file, const System& system, const PairStyle& style) {
  return AnalyticReader(file, system, style).read();
}

}  // namespace a2::md
