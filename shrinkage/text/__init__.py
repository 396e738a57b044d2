"""Fonts, text shaping and typesetting, shared by matplotlib, Manim and the player."""
