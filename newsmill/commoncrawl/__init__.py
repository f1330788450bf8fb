"""Talking to Common Crawl: the request budget, the client, and the layout of its indexes and listings."""
