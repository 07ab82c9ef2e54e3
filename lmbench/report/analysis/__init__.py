"""Cells, comparisons and times to a target: numbers only."""
