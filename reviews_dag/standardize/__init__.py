"""The standardize stage."""
