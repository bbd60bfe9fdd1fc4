"""Find the items that several portals list, without labels."""
