"""Four tasks and the whole grid, from Parquet to scores, beside scikit-learn and the thesis's pipeline.

python benchmarks/baseline.py CORPUS.parquet
"""

import argparse
import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq
from corpus import CLASSES, write_articles
from table import NEWSMILL, medians, record, timed

GRID = (1, 10, 100, 1000)
SPLITS = ("train", "validation", "test")
THESIS_PARTS = 10
SOLVERS = {
    "liblinear": {"solver": "liblinear", "dual": True, "tol": 0.1},
    "lbfgs": {},
    "newton-cg": {"solver": "newton-cg"},
    "saga": {"solver": "saga", "tol": 1e-3},
}


def scikit_learn(dataset, solver):
    """The tasks run side by side on all cores."""
    from joblib import Parallel, delayed
    from sklearn.feature_extraction.text import TfidfVectorizer

    rows = {split: pq.read_table(f"{dataset}/{split}", columns=["content", *CLASSES]).to_pydict() for split in SPLITS}
    if solver == "thesis":
        from sacremoses import MosesTokenizer
        from stop_words import get_stop_words

        moses = MosesTokenizer("cs")
        rows = {
            name: {column: values[::THESIS_PARTS] for column, values in split.items()} for name, split in rows.items()
        }
        for split in rows.values():
            split["content"] = Parallel(-1, batch_size=500)(
                delayed(moses.tokenize)(text, escape=False, return_str=True) for text in split["content"]
            )
        vectorizer = TfidfVectorizer(
            token_pattern=r"\S+", stop_words=get_stop_words("cs"), ngram_range=(1, 2), max_df=0.01, max_features=50_000
        )
    else:
        vectorizer = TfidfVectorizer(
            ngram_range=(1, 2), min_df=2, max_features=200_000, sublinear_tf=True, dtype="float32"
        )
    vectors = [
        (vectorizer.fit_transform if split == "train" else vectorizer.transform)(rows[split]["content"])
        for split in SPLITS
    ]
    tasks = sorted(CLASSES, key=CLASSES.get, reverse=True)
    scores = Parallel(-1)(delayed(fit_grid)(vectors, [rows[split][task] for split in SPLITS], solver) for task in tasks)
    print(json.dumps(dict(zip(tasks, scores, strict=True))))


def fit_grid(vectors, labels, solver):
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    options = (
        {"solver": "saga", "tol": 1e-3, "max_iter": 800}
        if solver == "thesis"
        else SOLVERS[solver] | {"class_weight": "balanced", "warm_start": True}
    )
    model, scores = LogisticRegression(**options), []
    for c in GRID:
        fitted = (OneVsRestClassifier(model.set_params(C=c)) if solver == "liblinear" else model.set_params(C=c)).fit(
            vectors[0], labels[0]
        )
        scores.append(
            [
                f1_score(truth, fitted.predict(own), average="macro")
                for own, truth in zip(vectors[1:], labels[1:], strict=True)
            ]
        )
    return max(scores)[1]


def described(seconds, scores):
    return f"{seconds:.0f} s; macro F1 {', '.join(f'{scores[task]:.3f}' for task in CLASSES)}"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("corpus")
    parser.add_argument("--articles", type=int, default=100_000)
    parser.add_argument("--solvers", nargs="*", choices=[*SOLVERS, "thesis"], default=["newton-cg", "thesis"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.peer:
        return scikit_learn(args.corpus, args.peer)

    with tempfile.TemporaryDirectory() as name:
        work, lake = Path(name), Path(name, "lake")
        write_articles(work / "articles.parquet", args.corpus, args.articles)
        tasks = f"tasks=[{','.join(CLASSES)}]"
        timed(*NEWSMILL, "import", "--as-is", work / "articles.parquet", "--lake", lake, "--set", tasks)
        timed(*NEWSMILL, "split", "--lake", lake)

        def ours(*options):
            shutil.rmtree(lake / "runs", ignore_errors=True)
            run = timed(*NEWSMILL, "baseline", "--lake", lake, "--json", *options)
            results = map(json.loads, run.output.splitlines())
            return run.seconds, {result["task"]: result["test"]["f1_macro"] for result in results}

        def theirs(solver):
            run = timed(sys.executable, __file__, lake / "dataset", "--peer", solver)
            return run.seconds, json.loads(run.output)

        for solver in args.solvers:
            options = ("--experiment", "lr-50") if solver == "thesis" else ()
            own, peer = medians(args.rounds, partial(ours, *options), partial(theirs, solver))
            if solver == "thesis":
                name, seconds = "`lr-50`, against the thesis's pipeline", THESIS_PARTS * peer[0]
                beside = f"{seconds:.0f} s, scaled up from 1/{THESIS_PARTS} of the rows"
            else:
                name, seconds, beside = f"Baseline, against scikit-learn's {solver}", peer[0], described(*peer)
            record(name, described(*own), beside, f"{seconds / own[0]:.1f}x")
    return None


if __name__ == "__main__":
    main()
