// The systems of units that an MD case can use: lj (reduced), metal and real.
#pragma once

#include <array>
#include <string_view>

namespace a2::md {

/// One of LAMMPS's systems of units, with its values of the constants, so that results can be compared digit by digit.
struct Units {
  std::string_view name;
  double boltzmann;
  double energy_of_mvv;    ///< Mass times velocity squared, in units of energy.
  double pressure_of_epv;  ///< Energy per volume, in units of pressure.
  double damping_time;     ///< A thermostat's default relaxation time: about a hundred usual steps.
  double coulomb;          ///< The energy of two unit charges one unit apart.
  double joules;           ///< The unit of energy. Like the next two, it is 1 in reduced units.
  double metres;           ///< The unit of length.
  double seconds;          ///< The unit of time.

  bool is_reduced() const { return name == "lj"; }

  // The factors that take transport coefficients and tensions to mPa s, W/(m K) and mN/m. Reduced ones stay so.
  double to_reported_viscosity() const {
    return (is_reduced() ? 1 : 1e3) * joules * seconds / (metres * metres * metres);
  }
  double to_reported_conductivity() const { return joules / (metres * seconds); }
  double to_reported_tension() const { return (is_reduced() ? 1 : 1e3) * joules / (metres * metres); }
};

/// A density of 1 g/cm^3, in daltons per cubic angstrom.
inline constexpr double daltons_per_cubic_angstrom = 0.602214076;

inline constexpr std::array<Units, 3> all_units{
    {{"lj", 1, 1, 1, 0.5, 1, 1, 1, 1},
     {"metal", 8.617343e-5, 1.0364269e-4, 1.6021765e6, 0.1, 14.399645, 1.602176634e-19, 1e-10, 1e-12},
     {"real", 0.0019872067, 48.88821291 * 48.88821291, 68568.415, 100, 332.06371, 4184 / 6.02214076e23, 1e-10, 1e-15}}};

}  // namespace a2::md
