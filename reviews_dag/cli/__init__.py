"""The `reviews-dag` program: each module lists its commands in `COMMANDS`."""
