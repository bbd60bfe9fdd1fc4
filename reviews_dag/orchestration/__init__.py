"""What lies around Dagster and does not import it: its home, and the pages that it links to."""
