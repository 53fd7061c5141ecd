#include "io/case/case_document.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "io/case/parameters.hpp"
#include "io/case/spelling.hpp"

namespace a2::io {
namespace {

/// The limit on a key's dots. Each nests a table, tables are walked by recursion, and the parser limits only brackets.
constexpr int most_dots_in_key = 32;
constexpr std::size_t most_problems_shown = 40;
constexpr std::string_view command_line = "--set";

/// Where the TOML string that opens at `begin` ends.
std::size_t end_of_string(std::string_view text, std::size_t begin) {
  const char quote = text[begin];
  const bool is_multiline = text.substr(begin).starts_with(std::string(3, quote));
  const std::string mark(is_multiline ? 3 : 1, quote);
  std::size_t at = begin + mark.size();
  while (at < text.size() && !text.substr(at).starts_with(mark)) at += quote == '"' && text[at] == '\\' ? 2 : 1;
  return is_multiline ? text.find_first_not_of(quote, at) : at + 1;
}

/// Refuses a key with too many dots. Outside strings and comments, only a key has several between two separators.
void check_nesting(std::string_view text, std::string_view source) {
  int dots = 0;
  for (std::size_t at = 0; (at = text.find_first_of(".=,\n#\"'", at)) != std::string_view::npos;) {
    if (text[at] == '#') {
      at = text.find('\n', at);
    } else if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
    } else if (dots = text[at++] == '.' ? dots + 1 : 0; dots > most_dots_in_key) {
      throw InputError(fmt::format("{}:{}: nested too deeply: a key may have {} dots", source,
                                   1 + std::ranges::count(text.substr(0, at), '\n'), most_dots_in_key));
    }
  }
}

toml::table parse(std::string_view text, std::string_view source) {
  if (text.size() > CaseFile::most_bytes) {
    throw InputError(
        fmt::format("{}: too large for a case file, which may hold {}", source, format_bytes(CaseFile::most_bytes)));
  }
  check_nesting(text, source);
  return toml::parse(text, source);
}

/// Follows a dotted key down, and replaces what is at its end.
void merge(toml::table& into, toml::table& from) {
  for (auto&& [key, node] : from) {
    toml::table* below = into[key].as_table();
    if (below != nullptr && node.is_table() && !node.as_table()->is_inline()) {
      merge(*below, *node.as_table());
    } else {
      const toml::key& name = key;
      node.visit([&](auto& value) { into.insert_or_assign(name, std::move(value)); });
    }
  }
}

/// The table that an override changes, and the assignment within it. `solid[0].scale=2` is one in an entry of a list.
std::pair<toml::table*, std::string> target_of(toml::table& root, const std::string& assignment) {
  const std::size_t end = assignment.find("].");
  if (end == std::string::npos || end > assignment.find('=')) return {&root, assignment};
  const std::string entry = assignment.substr(0, end + 1);
  toml::table* const target = root.at_path(entry).as_table();
  if (target == nullptr)
    throw InputError(fmt::format("--set {}: the case has no {}. Entries count from 0", assignment, entry));
  return {target, assignment.substr(end + 2)};
}

}  // namespace

CaseFile::Document::Document(Path case_path, std::string_view text, const std::vector<std::string>& overrides)
    : path(std::move(case_path)) {
  try {
    root = parse(text, path.string());
  } catch (const toml::parse_error& error) {
    throw InputError(
        fmt::format("{}:{}: not valid TOML: {}", path.string(), error.source().begin.line, error.description()));
  }
  const std::set<std::string> used_in_file = parameters_in_use(root);
  for (const std::string& assignment : overrides) {
    try {
      const auto [target, rest] = target_of(root, assignment);
      toml::table change = parse(rest, command_line);
      merge(*target, change);
    } catch (const toml::parse_error& error) {
      throw InputError(fmt::format("--set {}: expected KEY=VALUE with a TOML value, so text needs its own quotes: {}",
                                   assignment, error.description()));
    }
  }
  if (root.empty()) throw InputError(fmt::format("{}: the case file is empty", path.string()));
  drop_displaced_parameters(used_in_file);
  written = root;
  parameters = substitute_parameters(root, std::bind_front(&Document::complain, this));
  if (!problems.empty()) throw InputError(report());  // Every key that uses such a parameter would be wrong too.
}

/// Drops the file's parameters whose every use an override has replaced. Those that overrides set must still be used.
void CaseFile::Document::drop_displaced_parameters(const std::set<std::string>& used_in_file) {
  toml::table* given = root["parameters"].as_table();
  if (given == nullptr) return;
  std::set<std::string> overridden;
  for (const auto& [name, node] : *given) {
    if (node.source().path && *node.source().path == command_line) overridden.emplace(name.str());
  }
  const std::set<std::string> needed = parameters_in_use(root, {}, overridden);
  for (const std::string& name : used_in_file) {
    if (!needed.contains(name)) given->erase(name);
  }
}

void CaseFile::Document::complain_of_unused_parameters() {
  if (!root.contains("parameters")) return;
  const std::set<std::string> used = parameters_in_use(written, plain_keys);
  for (const auto& [name, node] : *find("parameters")->as_table()) {
    if (used.contains(std::string(name.str()))) continue;
    const std::optional<std::string> meant = likely_meant(name.str(), used);
    complain(fmt::format("parameters.{}", name.str()),
             fmt::format("no expression uses it{}", meant ? fmt::format("; did you mean parameters.{}?", *meant) : ""));
  }
}

const toml::node* CaseFile::Document::find(const std::string& key) {
  known_keys.insert(key);
  const toml::node* node = root.at_path(key).node();
  if (node != nullptr) known_nodes.insert(node);
  return node;
}

const toml::node* CaseFile::Document::find_text(const std::string& key) {
  plain_keys.insert(key);
  return find(key) != nullptr ? written.at_path(key).node() : nullptr;
}

void CaseFile::Document::complain(const std::string& key, const std::string& problem) {
  if (problems.size() > most_problems_shown || std::ranges::count(problems, key, &Problem::key) > 0) return;
  // A missing key is reported where its section starts.
  const toml::node* node = root.at_path(key).node();
  for (std::size_t end = key.rfind('.'); node == nullptr && end != std::string::npos; end = key.rfind('.', end - 1)) {
    node = root.at_path(key.substr(0, end)).node();
  }
  complain_at(node, key, problem);
}

void CaseFile::Document::complain_at(const toml::node* node, const std::string& key, const std::string& problem) {
  const toml::source_region source = node != nullptr ? node->source() : toml::source_region{};
  std::string place = path.string();
  std::size_t line = std::numeric_limits<std::size_t>::max();
  if (source.path && *source.path == command_line) {
    place = command_line;
  } else if (source.begin) {
    line = source.begin.line;
    place += fmt::format(":{}", line);
  }
  problems.push_back({key, line, fmt::format("{}: {}: {}", place, key, problem)});
}

void CaseFile::Document::complain_of_unknown_keys(const toml::table& table, const std::string& prefix) {
  for (const auto& [name, node] : table) {
    const bool is_plain = name.str().find('.') == std::string_view::npos;
    const std::string key = prefix + (is_plain ? std::string(name.str()) : toml_text(name.str()));
    const auto first_below = known_keys.lower_bound(key + ".");
    const bool is_section = first_below != known_keys.end() && first_below->starts_with(key + ".");
    if (is_section && node.is_table()) {
      complain_of_unknown_keys(*node.as_table(), key + ".");
    } else if (node.is_array_of_tables() && known_nodes.contains(&node)) {
      std::size_t n = 0;
      for (const toml::node& entry : *node.as_array())
        complain_of_unknown_keys(*entry.as_table(), fmt::format("{}[{}].", key, n++));
    } else if (known_nodes.contains(&node)) {
      continue;
    } else if (is_section) {
      complain_at(&node, key, fmt::format("must be a section, written [{}]", key));
    } else {
      std::set<std::string> candidates = known_keys;
      for (const std::string& known : known_keys) {
        if (node.is_table()) candidates.insert(known.substr(0, known.rfind('.')));
      }
      const auto meant = problems.size() < most_problems_shown ? likely_meant(key, candidates) : std::nullopt;
      complain_at(&node, key,
                  fmt::format("unknown {}{}", node.is_table() ? "section" : "key",
                              meant ? fmt::format("; did you mean {}?", *meant) : ""));
    }
    if (problems.size() > most_problems_shown) return;
  }
}

std::string CaseFile::Document::report() const {
  if (problems.size() == 1) return problems.front().text;
  std::vector<Problem> in_order = problems;
  std::ranges::stable_sort(in_order, {}, &Problem::line);
  std::string text = fmt::format("{}{} problems in the case", problems.size() > most_problems_shown ? "at least " : "",
                                 problems.size());
  for (const Problem& problem : in_order) text += "\n  " + problem.text;
  return text;
}

}  // namespace a2::io
