"""The method: frequent itemsets, rules and findings."""
