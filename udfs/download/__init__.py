"""What a download task does: filter index entries, check records, and write segments."""
