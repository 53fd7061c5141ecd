// The chemical elements: their symbols, atomic numbers and standard masses.
#pragma once

#include <optional>
#include <string_view>

#include "base/range.hpp"

namespace a2::io {

/// What files have in place of a symbol for an atom of no known element. It is ASE's dummy atom.
inline constexpr std::string_view no_element = "X";

/// The atomic number of an element; 0 if there is none with this symbol. Case matters.
int atomic_number(std::string_view symbol);

inline bool is_chemical_symbol(std::string_view name) { return atomic_number(name) > 0; }

/// The symbol of the element with an atomic number; empty if there is none.
std::string_view chemical_symbol(Index atomic_number);

/// An element's standard atomic weight in daltons, or if it has none the mass of a long-lived isotope.
std::optional<double> standard_mass(std::string_view symbol);

/// The symbol of the first element whose standard mass is within 0.01 of this one; empty if there is none.
std::string_view element_of_mass(double mass);

}  // namespace a2::io
