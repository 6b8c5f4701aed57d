"""Transactional data: lines of baskets and items, with quantities and hierarchies."""
