"""From `pages` to `articles`: filters, duplicates and labels."""
