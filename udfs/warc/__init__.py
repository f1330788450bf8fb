"""From archive bytes to HTML captures: `framing` finds records, `captures` reads them."""
