"""A table or baskets, as items and degrees."""
