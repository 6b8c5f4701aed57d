"""One rule in depth: its ranges, truths and examples."""
