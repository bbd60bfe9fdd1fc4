"""Scores the recommenders on held-out reviews, then refits and publishes the served model."""
