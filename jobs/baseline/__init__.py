"""From a dataset to trained linear models."""
