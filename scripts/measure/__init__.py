"""Every figure of the docs. docs/measuring.md describes the parts and their data."""
