"""The parts of a report that are about molecular dynamics."""
