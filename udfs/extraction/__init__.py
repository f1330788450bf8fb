"""From one parse of a page to the fields of an article."""
