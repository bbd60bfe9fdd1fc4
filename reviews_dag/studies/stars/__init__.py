"""How much of the stars is explained by aspects, contexts, traits and the item itself."""
