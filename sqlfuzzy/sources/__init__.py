"""What SOURCE means: files, data frames, URLs and connections."""
