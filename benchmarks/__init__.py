"""Benchmarks against peers; run each as `python -m benchmarks.NAME`."""
