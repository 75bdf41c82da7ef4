"""Kernels that search a k-d tree, and those that turn its findings into hierarchies."""
