"""Model selection: splitting rows, cross-validating a path and selecting a point on it."""
