"""How the commands start Dagster: its home, runs in this process, and the pages it links to."""
