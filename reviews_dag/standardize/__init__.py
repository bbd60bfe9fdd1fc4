"""Reads raw dumps into clean tables of items, reviews and rejected records."""
