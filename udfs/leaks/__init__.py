"""Finding and masking what gives an article's label away."""
