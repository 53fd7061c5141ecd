#include "io/case/case_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

#include "base/errors.hpp"
#include "io/case/case_document.hpp"

namespace a2::io {
namespace {

// Conversions from TOML. They throw `std::invalid_argument` with what is wrong.

[[noreturn]] void refuse(const toml::node& node, std::string_view expected) {
  constexpr std::size_t longest_quote = 60;
  std::ostringstream found;
  if (node.is_table()) {
    found << "a table";
  } else if (const auto* number = node.as_floating_point()) {
    found << toml_text(number->get());
  } else {
    found << toml::toml_formatter(node, toml::format_flags::allow_unicode_strings);
  }
  throw std::invalid_argument(fmt::format("must be {}, but is {:.{}}", expected, found.str(), longest_quote));
}

template <class Compile>
auto read_expression(const std::string& text, const Compile& compile, const std::string& qualifier = "") {
  try {
    return compile(text);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(
        fmt::format("cannot read the expression {:.80}{}: {}", toml_text(text), qualifier, error.what()));
  }
}

double number_in(const toml::node& node, Bounds bounds) {
  if (!node.is_number() && !node.is_string()) refuse(node, "a number");
  double value = node.value_or(0.0);
  if (const auto* whole = node.as_integer()) value = static_cast<double>(whole->get());
  if (const auto* text = node.as_string()) value = read_expression(text->get(), evaluate_constant);
  if (!std::isfinite(value)) refuse(node, "finite");
  if (bounds.excludes_least && value <= bounds.least) refuse(node, fmt::format("greater than {}", bounds.least));
  if (value < bounds.least) refuse(node, fmt::format("at least {}", bounds.least));
  if (value > bounds.most) refuse(node, fmt::format("at most {}", bounds.most));
  return value;
}

Index integer_in(const toml::node& node, Bounds bounds) {
  constexpr double largest_exact = 0x1p53;
  const double value = number_in(
      node, {std::max(bounds.least, -largest_exact), std::min(bounds.most, largest_exact), bounds.excludes_least});
  if (value != std::floor(value)) refuse(node, "a whole number");
  return static_cast<Index>(value);
}

template <class Convert>
auto to_triple(const toml::node& node, Bounds bounds, const Convert& convert) {
  const toml::array* list = node.as_array();
  if (list == nullptr || list->size() != 3) refuse(node, "a list of three numbers, for x, y and z");
  return std::array{convert((*list)[0], bounds), convert((*list)[1], bounds), convert((*list)[2], bounds)};
}

std::string to_text(const toml::node& node) {
  if (!node.is_string()) refuse(node, "text in quotes");
  return node.as_string()->get();
}

/// Whether a text is an expression with x, y, z or t in it.
bool varies(const toml::node& node) {
  const auto compile = [](const std::string& text) { return FieldExpression(text); };
  if (!node.is_string()) return false;
  const FieldExpression expression = read_expression(to_text(node), compile);
  return expression.uses_time() || expression.variables_used() != std::array<bool, 3>{};
}

template <class Convert>
auto to_list(const toml::node& node, const Convert& convert) {
  const toml::array* list = node.as_array();
  if (list == nullptr) refuse(node, "a list in square brackets");
  std::vector<decltype(convert(node))> values;
  for (const toml::node& item : *list) values.push_back(convert(item));
  return values;
}

double to_seconds(const toml::node& node) {
  if (!node.is_string()) return number_in(node, positive);
  std::istringstream text(to_text(node));
  double count = 0;
  std::string unit;
  std::string rest;
  text >> count >> unit >> rest;
  for (const auto& [name, seconds] : {std::pair{"s", 1.0}, {"min", 60.0}, {"h", 3600.0}}) {
    if (unit == name && rest.empty() && count > 0 && std::isfinite(count * seconds)) return count * seconds;
  }
  refuse(node, R"(a time such as "90s", "10min" or "2h")");
}

/// Removes "." and ".." from a path. After a symbolic link, ".." leads to the parent of its target. Other links stay
/// as they were written.
Path without_dots(const Path& path) {
  Path as_written = path.lexically_normal();
  if (std::ranges::count(path, Path("..")) == 0) return as_written;
  std::error_code unreachable;
  const Path followed = std::filesystem::weakly_canonical(path, unreachable);
  if (unreachable) return path;
  return followed == std::filesystem::weakly_canonical(as_written, unreachable) ? as_written : followed;
}

std::string as_toml(double value) { return toml_text(value); }
std::string as_toml(Index value) { return std::to_string(value); }
std::string as_toml(bool value) { return value ? "true" : "false"; }
std::string as_toml(const std::string& value) { return toml_text(value); }

template <std::ranges::range List>
std::string as_toml(const List& values) {
  std::string text;
  for (const auto& value : values) text += (text.empty() ? "" : ", ") + as_toml(value);
  return "[" + text + "]";
}

/// The value of `node`, or the fallback if there is no node, recorded in the settings.
template <class T, class Convert>
T read(CaseFile& file, const std::string& key, const toml::node* node, const std::optional<T>& fallback,
       const Convert& convert) {
  T value = fallback.value_or(T{});
  try {
    if (node != nullptr) value = convert(*node);
    if (node == nullptr && !fallback) throw std::invalid_argument("is required");
  } catch (const std::invalid_argument& problem) {
    file.complain(key, problem.what());
  }
  file.settings().set(key, as_toml(value));
  return value;
}

}  // namespace

CaseFile::CaseFile(Path path, std::string_view text, const std::vector<std::string>& overrides)
    : document_(std::make_unique<Document>(std::move(path), text, overrides)) {}

CaseFile::~CaseFile() = default;

bool CaseFile::has(const std::string& key) { return document_->find(key) != nullptr; }
bool CaseFile::has_table(const std::string& key) { return has(key) && document_->find(key)->is_table(); }
bool CaseFile::has_list(const std::string& key) { return has(key) && document_->find(key)->is_array(); }

bool CaseFile::has_section(const std::string& key) {
  document_->known_keys.insert(key);
  return document_->root.at_path(key).node() != nullptr;
}

double CaseFile::number(const std::string& key, Bounds bounds, std::optional<double> fallback) {
  return read(*this, key, document_->find(key), fallback, [&](const auto& node) { return number_in(node, bounds); });
}

Index CaseFile::integer(const std::string& key, Bounds bounds, std::optional<Index> fallback) {
  return read(*this, key, document_->find(key), fallback, [&](const auto& node) { return integer_in(node, bounds); });
}

std::array<double, 3> CaseFile::numbers(const std::string& key, Bounds bounds,
                                        std::optional<std::array<double, 3>> fallback) {
  return read(*this, key, document_->find(key), fallback,
              [&](const toml::node& node) { return to_triple(node, bounds, number_in); });
}

std::array<Index, 3> CaseFile::integers(const std::string& key, Bounds bounds) {
  return read<std::array<Index, 3>>(*this, key, document_->find(key), std::nullopt,
                                    [&](const toml::node& node) { return to_triple(node, bounds, integer_in); });
}

std::vector<double> CaseFile::number_list(const std::string& key, Bounds bounds) {
  return read<std::vector<double>>(*this, key, document_->find(key), std::nullopt, [&](const toml::node& node) {
    return to_list(node, [&](const toml::node& item) { return number_in(item, bounds); });
  });
}

std::vector<std::string> CaseFile::text_list(const std::string& key) {
  return read<std::vector<std::string>>(*this, key, document_->find_text(key), std::nullopt,
                                        [](const toml::node& node) { return to_list(node, to_text); });
}

std::vector<std::string> CaseFile::tables_in(const std::string& key) {
  std::vector<std::string> entries;
  const toml::node* node = document_->find(key);
  if (node == nullptr || (node->is_array() && node->as_array()->empty())) return entries;
  if (!node->is_array_of_tables()) {
    complain(key, fmt::format("must be a list of tables, each written [[{}]] or {{ ... }}", key));
    return entries;
  }
  for (std::size_t n = 0; n < node->as_array()->size(); ++n) entries.push_back(fmt::format("{}[{}]", key, n));
  return entries;
}

std::vector<std::string> CaseFile::names_in(const std::string& key) {
  constexpr std::size_t longest = 32;
  std::vector<std::string> names;
  if (!has(key)) return names;
  const std::string expected = fmt::format("must hold tables, each written [{}.NAME]", key);
  if (!has_table(key)) complain(key, expected);
  for (const auto& [name, node] : has_table(key) ? *document_->find(key)->as_table() : toml::table()) {
    const std::string text(name.str());
    const bool is_plain = text.size() <= longest && std::regex_match(text, std::regex("[A-Za-z][A-Za-z0-9_]*"));
    if (!node.is_table()) complain(key, expected);
    if (!is_plain)
      complain(key, fmt::format("{:.80} is not a name of up to {} letters and digits", toml_text(text), longest));
    if (is_plain && node.is_table()) names.push_back(text);
  }
  return names;
}

bool CaseFile::flag(const std::string& key, bool fallback) {
  return read<bool>(*this, key, document_->find(key), fallback, [](const toml::node& node) {
    if (!node.is_boolean()) refuse(node, "true or false");
    return node.as_boolean()->get();
  });
}

std::string CaseFile::choice(const std::string& key, const std::vector<std::string>& options,
                             const std::optional<std::string>& fallback) {
  return read(*this, key, document_->find_text(key), fallback, [&](const toml::node& node) {
    std::string text = node.value_or(std::string());
    if (std::ranges::count(options, text) == 0) refuse(node, fmt::format("\"{}\"", fmt::join(options, "\" or \"")));
    return text;
  });
}

std::string CaseFile::text(const std::string& key, const std::optional<std::string>& fallback) {
  return read<std::string>(*this, key, document_->find_text(key), fallback, to_text);
}

std::string CaseFile::text_of(const Path& path) {
  try {
    return read_file(path, most_bytes + 1);
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

Path CaseFile::path(const std::string& key, const std::optional<std::string>& fallback) {
  return read<std::string>(*this, key, document_->find_text(key), fallback, [&](const toml::node& node) {
    return without_dots(std::filesystem::absolute(document_->path).parent_path() / to_text(node)).string();
  });
}

double CaseFile::seconds(const std::string& key, std::optional<double> fallback) {
  return read<double>(*this, key, document_->find_text(key), fallback, to_seconds);
}

std::optional<double> CaseFile::seconds_or_auto(const std::string& key, double fallback) {
  const toml::node* node = document_->find_text(key);
  if (node == nullptr || node->value<std::string>() != "auto") return seconds(key, fallback);
  settings_.set(key, toml_text("auto"));
  return std::nullopt;
}

FieldExpression CaseFile::field(const std::string& key) {
  FieldExpression expression = unsteady_field(key);
  if (expression.uses_time()) complain(key, time_is_refused);
  return expression;
}

FieldExpression CaseFile::unsteady_field(const std::string& key) {
  return FieldExpression(read<std::string>(*this, key, document_->find(key), "0", [](const toml::node& node) {
    if (varies(node)) return to_text(node);
    const double value = number_in(node, any_number);
    return node.is_string() ? to_text(node) : fmt::format("{}", value);
  }));
}

std::array<FieldExpression, 3> CaseFile::fields(const std::string& key) {
  const auto to_part = [](const toml::node& node, Bounds bounds) {
    return varies(node) ? to_text(node) : toml_text(number_in(node, bounds));
  };
  const std::array<std::string, 3> parts =
      read(*this, key, document_->find(key), std::optional(std::array<std::string, 3>{"0.0", "0.0", "0.0"}),
           [&](const toml::node& node) { return to_triple(node, any_number, to_part); });
  std::vector<std::string> written(parts.begin(), parts.end());  // Numbers stay numbers.
  for (std::string& part : written) part = varies(toml::value(part)) ? toml_text(part) : part;
  settings_.set(key, fmt::format("[{}]", fmt::join(written, ", ")));
  return {FieldExpression(parts[0]), FieldExpression(parts[1]), FieldExpression(parts[2])};
}

std::vector<double> CaseFile::function_of(const std::string& key, const std::string& variable,
                                          const std::vector<double>& at) {
  std::vector<double> values;
  read<std::string>(*this, key, document_->find(key), std::nullopt, [&](const toml::node& node) {
    if (!node.is_string()) refuse(node, fmt::format("an expression in {}, in quotes", variable));
    values = read_expression(
        to_text(node), [&](const std::string& text) { return evaluate_at(text, variable, at); },
        " as an expression in " + variable);
    return to_text(node);
  });
  return values;
}

void CaseFile::complain(const std::string& key, const std::string& problem) { document_->complain(key, problem); }

bool CaseFile::is_sound() const { return document_->problems.empty(); }

const std::map<std::string, double>& CaseFile::parameters() const { return document_->parameters; }

std::string CaseFile::as_json() const {
  std::ostringstream text;
  text << toml::json_formatter(document_->written, toml::format_flags::allow_unicode_strings);
  return text.str();
}

void CaseFile::finish() {
  document_->complain_of_unused_parameters();
  document_->complain_of_unknown_keys(document_->root, "");
  if (!is_sound()) throw InputError(document_->report());
}

}  // namespace a2::io
