"""Dagster assets, checks, jobs, schedules and sensors over the library's steps."""
