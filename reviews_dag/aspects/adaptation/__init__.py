"""Sentence sentiment adapted to a market from its stars and any labelled sentences."""
