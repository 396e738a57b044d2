"""The built-in models. Each file registers the `PathEstimator` that has the file's name."""
