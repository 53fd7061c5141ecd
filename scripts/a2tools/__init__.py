"""Reads a2solve runs, and makes reports and scaling studies."""
