"""Numerical solvers, on normalised problems."""
