"""The words and blocks that the workbench has beyond those of the report."""
