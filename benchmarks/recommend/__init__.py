"""The recommenders against Surprise and Cornac, their fitting speed, and a market of 5M ratings."""
