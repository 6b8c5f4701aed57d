"""Transactional data: long tables of baskets and items, with quantities and hierarchies."""
