"""zentroid beside its peers. Run `python -m benchmarks [topic ...]` from the repository."""
