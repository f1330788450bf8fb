"""MinHash signatures, and the pairs of articles that they suggest."""
