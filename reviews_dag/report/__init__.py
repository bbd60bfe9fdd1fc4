"""The report: static pages that open offline, one a market, with an index of markets."""
