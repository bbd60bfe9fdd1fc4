"""Turns values as dumps spell them into the values of the tables."""
