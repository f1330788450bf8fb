"""Files wherever they lie: finding, opening and writing them."""
