#include "io/settings.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

namespace a2 {

bool is_within(std::string_view key, std::string_view section) {
  return key.starts_with(section) && (key.size() == section.size() || key[section.size()] == '.');
}

std::string toml_text(double value) {
  const std::string text = fmt::format("{}", value + 0.0);  // Adding zero turns -0 into 0.
  return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::string toml_text(std::string_view value) {
  std::ostringstream text;
  text << toml::toml_formatter(toml::value<std::string>(value), toml::format_flags::allow_unicode_strings);
  return text.str();
}

void Settings::set(const std::string& key, std::string value) {
  const auto known = std::ranges::find(settings_, key, &Setting::first);
  if (known == settings_.end()) {
    settings_.emplace_back(key, std::move(value));
  } else {
    known->second = std::move(value);
  }
}

void Settings::erase(std::string_view key) {
  std::erase_if(settings_, [&](const Setting& setting) { return is_within(setting.first, key); });
}

std::string Settings::value_of(std::string_view key) const {
  const auto known = std::ranges::find(settings_, key, &Setting::first);
  return known == settings_.end() ? "" : known->second;
}

std::string Settings::as_toml() const {
  // A key belongs to its entry in a list of tables, or else to its first part. Entries follow all plain sections.
  const auto section_of = [](const std::string& key) {
    return key.substr(0, key.find(']') != std::string::npos ? key.find(']') + 1 : key.find('.'));
  };
  std::vector<std::string> sections;
  for (const auto& [key, value] : settings_) {
    if (std::ranges::count(sections, section_of(key)) == 0) sections.push_back(section_of(key));
  }
  std::stable_partition(sections.begin(), sections.end(),
                        [](const std::string& section) { return !section.ends_with(']'); });

  std::string text;
  for (const std::string& section : sections) {
    const std::string header =
        section.ends_with(']') ? fmt::format("[{}]", section.substr(0, section.find('['))) : section;
    text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", header);
    for (const auto& [key, value] : settings_) {
      if (section_of(key) == section) text += fmt::format("{} = {}\n", key.substr(section.size() + 1), value);
    }
  }
  return text;
}

std::vector<std::string> Settings::differences(const Settings& other) const {
  std::vector<std::string> keys;
  for (const auto& [key, value] : settings_) {
    if (other.value_of(key) != value) keys.push_back(key);
  }
  for (const auto& [key, value] : other.settings_) {
    if (value_of(key).empty()) keys.push_back(key);
  }
  return keys;
}

Settings Settings::reconciled(Settings stored) const {
  for (const auto& [key, value] : implied_) {
    if (stored.value_of(key).empty() && !value_of(key).empty()) stored.set(key, value);
  }
  for (const std::string& key : disregarded_) {
    stored.erase(key);
    if (!value_of(key).empty()) stored.set(key, value_of(key));
  }
  return stored;
}

}  // namespace a2
