"""Readable rules that reconstruct the tagger, and an audit of its bias."""
