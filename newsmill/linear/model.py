"""A trained baseline: saved, loaded and applied without Spark."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from scipy import special

from newsmill.io.files import filesystem
from newsmill.linear.features import Floats, Vectorizer
from newsmill.linear.terms import Analyzer, spaced_tokens

STAGE_UID = "newsmill"
STAGE_FOLDER = f"stages/0_{STAGE_UID}"
"""A run's `model/` is a Spark ML pipeline of one stage, and the files lie in that stage's folder."""
DESCRIPTION_FILE, ARRAYS_FILE = "linear.json", "linear.npz"


@dataclass(frozen=True)
class LinearModel:
    vectorizer: Vectorizer
    weights: Floats
    """A row for each feature, and a last one of intercepts."""
    labels: list[str]
    text: str
    tokenizer: str = "fast"
    language: str = "en"

    def probabilities(self, texts: Sequence[str]) -> Floats:
        scores = self.vectorizer.transform(self._spaced(texts)) @ self.weights[:-1] + self.weights[-1]
        return np.asarray(special.softmax(scores, axis=1))

    def heaviest_terms(self, text: str, label: str, count: int = 8) -> list[tuple[str, float]]:
        """The terms of this text that speak most for the class, with what each adds to its score."""
        spaced, terms = self._spaced([text]), self.vectorizer.terms
        vector = self.vectorizer.transform(spaced)[:, : len(terms)]
        weights = self.weights[vector.indices]
        shares = vector.data * (weights[:, self.labels.index(label)] - weights.mean(axis=1))
        heaviest = [place for place in np.argsort(-shares)[:count] if shares[place] > 0]
        spellings = dict(self.vectorizer.analyzer.spellings(spaced, terms[vector.indices[heaviest]]))
        return [(spellings[int(terms[vector.indices[place]])], float(shares[place])) for place in heaviest]

    def save(self, folder: str) -> None:
        fs, path = filesystem(folder)
        vectorizer, arrays = self.vectorizer, io.BytesIO()
        np.savez(
            arrays,
            terms=vectorizer.terms,
            idf=vectorizer.idf,
            count_scales=vectorizer.count_scales,
            weights=self.weights,
        )
        description = {name: getattr(self, name) for name in ("labels", "text", "tokenizer", "language")}
        description |= {"term_frequency": vectorizer.term_frequency, "analyzer": asdict(vectorizer.analyzer)}
        fs.makedirs(path, exist_ok=True)
        fs.pipe_file(f"{path}/{ARRAYS_FILE}", arrays.getvalue())
        fs.pipe_file(f"{path}/{DESCRIPTION_FILE}", json.dumps(description, indent=1).encode())

    @classmethod
    def load(cls, folder: str) -> "LinearModel":
        fs, path = filesystem(folder)
        description = json.loads(fs.cat_file(f"{path}/{DESCRIPTION_FILE}"))
        arrays = dict(np.load(io.BytesIO(fs.cat_file(f"{path}/{ARRAYS_FILE}"))))
        options, weights = description.pop("analyzer"), arrays.pop("weights")
        analyzer = Analyzer(**options | {"stop_words": tuple(options["stop_words"])})
        return cls(Vectorizer(analyzer, description.pop("term_frequency"), **arrays), weights, **description)

    def _spaced(self, texts: Sequence[str]) -> Sequence[str]:
        return [spaced_tokens(text, self.tokenizer, self.language) for text in texts]
