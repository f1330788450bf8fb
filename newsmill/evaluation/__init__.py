"""Comparing runs, outside predictions and people on a dataset, without Spark."""
