"""Finding a matcher's names in running text."""
