"""Themes, translations, labels and number formats, shared by matplotlib, Manim and the player."""
