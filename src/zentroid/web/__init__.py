"""The workbench: a local page on which an analysis is steered by clicks.

The server keeps solutions, which never change. Each browser tab keeps its own history of them, and asks for the
views that it wants, so tabs share no state.
"""
