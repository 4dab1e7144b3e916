"""Many stored videos at once. Start with `archive.Archive`."""
