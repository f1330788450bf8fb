"""From archives and imported tables to `pages`."""
