"""A manifest's lines: CmonCrawl's record format, in which CZE-NEC is published, with labels added."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, NonNegativeInt, ValidationError

from newsmill.errors import NewsmillError
from newsmill.io.tables.tabular import json_rows
from newsmill.rows import SPLITS, SUBSETS, Row
from newsmill.udfs.limits import MAX_PAYLOAD_BYTES


class DomainRecord(BaseModel):
    # A manifest comes from someone else, and must not send requests anywhere but below the base address.
    filename: Annotated[str, Field(pattern=r"^[\w=+-][\w.=+-]*(/[\w=+-][\w.=+-]*)*$")]
    url: str | None = None
    offset: NonNegativeInt
    length: Annotated[int, Field(gt=0, le=2 * MAX_PAYLOAD_BYTES)]
    digest: str | None = None


class AdditionalInfo(BaseModel):
    sets: list[str] = Field(default=[])
    labels: dict[str, str | None] = Field(default={})


class Line(BaseModel):
    domain_record: DomainRecord
    additional_info: Annotated[AdditionalInfo, BeforeValidator(lambda value: value or {})] = AdditionalInfo()


def read_manifest(path: str) -> Iterator[Row]:
    for place, values in json_rows(path):
        try:
            line = Line.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            raise NewsmillError(f"{path}, {place}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
        record, sets = line.domain_record, set(line.additional_info.sets)
        splits = {name.partition("_")[0] for name in sets}
        if not sets <= {*SPLITS, *SUBSETS} or len(splits) > 1:
            raise NewsmillError(
                f"{path}, {place}: sets {sorted(sets)} must be one of {', '.join(SPLITS)}, with its subsets."
            )
        yield {
            "warc_file": record.filename,
            "warc_offset": record.offset,
            "warc_length": record.length,
            "url": record.url,
            "digest": record.digest and record.digest.strip().upper().removeprefix("SHA1:"),
            "sets": sorted(sets | splits),
            "labels": line.additional_info.labels,
        }
