"""The work that needs all shards of a market: repeats, filters, splits and the profile."""
