"""Reading the tables that people bring: CSV, JSON, Parquet and Excel."""
