"""What a model learns: labels, masked words, or a completion. The loop is the same for all three."""
