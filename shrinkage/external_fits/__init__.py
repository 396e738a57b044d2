"""Fits made by other programs: scikit-learn estimators and saved paths."""
