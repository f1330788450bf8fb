"""A synthetic crawl of invented outlets, for the demo and the tests."""
