"""Spark jobs: pure DataFrame functions, with reads and writes in each file's `run`."""
