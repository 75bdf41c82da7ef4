"""Scores that fit nothing."""
