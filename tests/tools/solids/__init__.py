"""Tests of the Python tools on cases with solids."""
