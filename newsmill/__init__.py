"""Common Crawl to clean, labelled news datasets and the classifiers trained on them."""

__version__ = "0.1.0"
