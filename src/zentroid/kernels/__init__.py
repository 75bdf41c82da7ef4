"""Compiled inner loops: the only room that uses Numba."""
