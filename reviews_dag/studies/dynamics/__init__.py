"""How ratings move with the age of an item and the number of reviews before them."""
