"""Tests that every key of a case acts or is refused."""
