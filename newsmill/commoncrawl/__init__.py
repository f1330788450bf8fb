"""Talking to Common Crawl: the request budget, the client, its indexes and listings, and the download worker."""
