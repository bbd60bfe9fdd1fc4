"""From raw review dumps to linked items, aspect sentiments, recommendations and a report."""
