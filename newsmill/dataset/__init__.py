"""A written dataset, without Spark: its rows, its masks, scores on it, and exports of it."""
