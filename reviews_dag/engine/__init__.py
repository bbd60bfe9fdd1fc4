"""Decides which steps have work to do, runs them, checks them and publishes."""
