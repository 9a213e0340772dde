"""Benchmarks. `python -m benchmarks DATA_FOLDER [NAME...]` runs them; docs/figures.md has the results."""
