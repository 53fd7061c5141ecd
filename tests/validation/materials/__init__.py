"""Molecular dynamics for materials, against LAMMPS and published results."""
