"""Benchmarks of what adapts the aspects stage to a market."""
