"""State that takes rows, merges, and hands out moments."""
