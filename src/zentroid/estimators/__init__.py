"""Thin scikit-learn faces on the algorithms."""
