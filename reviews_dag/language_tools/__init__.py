"""Optional downloads, shared by all workspaces of a user: a dependency parser and WordNet."""
