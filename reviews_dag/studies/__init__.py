"""Four studies of why people rate as they do, and of what the models have learned."""
