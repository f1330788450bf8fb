"""Reads a baseline of release 0.1, which is a pipeline of stock Spark ML stages, as a `LinearModel`."""

import json
from typing import Any

import numpy as np
import pyarrow.parquet as pq
from scipy import sparse

from newsmill.io.files import filesystem
from newsmill.linear.blocks import SPARSE
from newsmill.linear.features import Vectorizer
from newsmill.linear.model import LinearModel
from newsmill.linear.terms import Analyzer


def read_stock_pipeline(folder: str, text: str) -> LinearModel:
    fs, path = filesystem(folder)

    def data(stage: str) -> dict[str, Any]:
        rows = []
        for name in fs.glob(f"{path}/stages/?_{stage}_*/data/*.parquet"):
            # `read_table` would hand the file to Arrow's threads, which can hang the process at exit.
            with fs.open(name, "rb") as file:
                rows += pq.ParquetFile(file).read().to_pylist()
        [row] = rows
        return dict(row)

    [names] = fs.glob(f"{path}/stages/?_IndexToString_*/metadata/part-*")
    labels = json.loads(fs.cat_file(names))["paramMap"]["labels"]
    fitted, vocabulary = data("LogisticRegression"), data("CountVectorizer")["vocabulary"]
    weights = np.vstack([_matrix(fitted["coefficientMatrix"]).T, _vector(fitted["interceptVector"])])
    analyzer = Analyzer(line_breaks=False)
    terms = analyzer.hashes_of(vocabulary)
    order = np.argsort(terms)
    vectorizer = Vectorizer(analyzer, "binary", terms[order], _vector(data("IDF")["idf"])[order].astype(np.float32))
    return LinearModel(vectorizer, weights[np.append(order, -1)].astype(np.float32), labels, text)


def _vector(stored: dict[str, Any]) -> Any:
    if stored["type"] != SPARSE:
        return np.array(stored["values"])
    return np.bincount(np.array(stored["indices"], int), stored["values"], stored["size"])


def _matrix(stored: dict[str, Any]) -> Any:
    shape, by_rows = (stored["numRows"], stored["numCols"]), stored["isTransposed"]
    if stored["type"] != SPARSE:
        return np.reshape(stored["values"], shape, order="C" if by_rows else "F")
    kind = sparse.csr_array if by_rows else sparse.csc_array
    return kind((stored["values"], stored["rowIndices"], stored["colPtrs"]), shape).toarray()
