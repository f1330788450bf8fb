"""Common Crawl to clean, labelled news datasets and the classifiers trained on them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from newsmill.lake.reader import OpenLake

__version__ = "0.4.0"


def open_lake(location: object) -> "OpenLake":
    """A lake's tables and runs, for your own Spark session or notebook."""
    from newsmill.lake.reader import OpenLake

    return OpenLake(location)
