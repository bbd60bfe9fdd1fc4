"""Seeded markets with planted tastes, duplicates and rating dynamics, for the demo and for tests.

Generated data shows that a method is correct and how fast it is, never how good it is.
"""
