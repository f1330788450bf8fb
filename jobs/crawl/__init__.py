"""From Common Crawl's index to downloaded records."""
