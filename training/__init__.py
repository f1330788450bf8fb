"""Transformer fine-tuning on a dataset folder. Nothing here imports pyspark."""
