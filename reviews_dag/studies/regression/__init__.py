"""The regressions that the studies share."""
