"""Recipes and site rules: their validated models, and loading them from YAML."""
