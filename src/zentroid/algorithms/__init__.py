"""Clustering methods: arrays in, records out."""
