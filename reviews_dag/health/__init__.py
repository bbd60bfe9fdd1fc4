"""Freshness of a market, and its drift against the last good run."""
