"""The aspects stage."""
