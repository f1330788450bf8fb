"""From `articles` to a dataset: splits, the leak audit, the Parquet folders and their statistics."""
