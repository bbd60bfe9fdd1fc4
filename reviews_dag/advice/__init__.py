"""Serving: predictions, top lists with aspects to try and to avoid, and advice for managers."""
