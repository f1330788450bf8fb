"""Writing and scoring a run's predictions as they stream by."""

from collections import Counter
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from newsmill.dataset.metrics import Scores, confusion_of, score
from newsmill.io.files import filesystem
from newsmill.lake.schemas import PREDICTIONS


def scored(predictions: Iterable[pa.RecordBatch]) -> Scores | None:
    confusion = Counter[tuple[str, str]]()
    for batch in predictions:
        confusion += confusion_of(batch["label"].to_pylist(), batch["prediction"].to_pylist())
    return score(confusion)


def written(predictions: Iterable[pa.RecordBatch], folder: str) -> Iterator[pa.RecordBatch]:
    fs, path = filesystem(folder)
    fs.makedirs(path, exist_ok=True)
    with fs.open(f"{path}/predictions.parquet", "wb") as file, pq.ParquetWriter(file, PREDICTIONS) as writer:
        for batch in predictions:
            writer.write_batch(batch.cast(PREDICTIONS))
            yield batch
