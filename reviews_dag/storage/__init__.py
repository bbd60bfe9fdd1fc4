"""The workspace on disk: immutable results named by one manifest a market."""
