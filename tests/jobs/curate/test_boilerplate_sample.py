from itertools import count

import pytest

from newsmill.jobs.curate.boilerplate import enough_pages


@pytest.mark.parametrize(("length", "expected"), [(0, 1000), (5000, 1000), (16_000, 500), (100_000, 334)])
def test_a_source_of_long_reads_gives_fewer_of_its_first_pages(length, expected):
    content = "x" * length or None
    taken = enough_pages({"id": number, "content": content} for number in count())
    assert [page["id"] for page in taken] == list(range(expected))
