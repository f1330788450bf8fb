"""Starting Spark, and reading and writing a lake's tables with it."""
