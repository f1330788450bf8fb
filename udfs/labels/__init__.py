"""Labels from what a page printed: category, authors and textual gender."""
