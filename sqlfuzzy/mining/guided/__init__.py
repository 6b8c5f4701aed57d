"""The guided search, which extends only the promising itemsets."""
