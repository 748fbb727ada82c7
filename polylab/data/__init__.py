"""Making, splitting and reading data."""
