"""Compiled loops and the state that they work on, in Cython's pure-Python mode."""
