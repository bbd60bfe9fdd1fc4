"""Complete items with the attributes of linked items, and impute what is still missing."""
