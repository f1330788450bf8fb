"""The shipped recipes and site rules."""
