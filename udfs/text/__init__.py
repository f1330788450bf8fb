"""Normalising, tokenising and measuring text."""
