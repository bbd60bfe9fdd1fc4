"""What the records of each kind of dump mean. Every module here lists its `FORMATS`."""
