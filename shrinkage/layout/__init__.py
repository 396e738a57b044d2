"""Geometry in layout units (body text is 14 high), shared by the matplotlib and Manim backends."""
