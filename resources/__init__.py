"""Dagster resources that turn configuration into library objects."""
