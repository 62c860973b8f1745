"""Figures to play with. Each is a `Widget` subclass beside an ES module of the same name."""
