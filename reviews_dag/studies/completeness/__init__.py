"""What more complete item attributes do for rating prediction."""
