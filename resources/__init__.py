"""Dagster resources that turn configuration into library objects, and the commands' instance."""
