"""Rating, aspect and visit models, and their tuning on training rows."""
