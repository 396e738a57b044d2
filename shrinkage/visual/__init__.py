"""Visual regression tests: record what a scene draws as a baseline, and compare later renders with it."""
