"""Per-record logic in plain Python. Nothing here imports pyspark or torch."""
