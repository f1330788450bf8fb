"""Reading files of articles that something else extracted."""
