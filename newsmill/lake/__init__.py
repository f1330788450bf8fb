"""A lake's layout, schemas and published state. Nothing here needs Spark."""
