"""Turns a stream of bytes into batches of records, whatever the records mean."""
