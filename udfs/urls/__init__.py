"""What a URL says by itself: its host, its article, and whether it can be an article at all."""
