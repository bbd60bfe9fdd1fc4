"""Speed of the studies, and the fidelity of their rules: `python -m benchmarks.studies --help`."""
