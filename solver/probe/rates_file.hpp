// What the probe measured, as changes to cluster/machines.toml for `plan --machines`.
#pragma once

#include "solver/method/catalogue.hpp"
#include "solver/probe/findings.hpp"

namespace a2::probe {

/// The slowest rate of each kind, as TOML. What these ranks cannot tell of an A2 is left out: a CPU's rates, and
/// without a `machine`, those that are shares of its peaks.
std::string rates_as_toml(const Findings& findings, const method::Machine* machine);

/// Writes a file. An earlier one may hold a user's prices, so it is kept under a numbered name, which is returned.
std::optional<Path> write_keeping_earlier(const Path& file, std::string_view text);

}  // namespace a2::probe
