"""Verdicts on what a step wrote, before anyone can read it."""
