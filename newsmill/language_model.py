"""Finds fastText's language identification model, downloading it once per user."""

import os
from pathlib import Path

import platformdirs

from newsmill.errors import NewsmillError

FILE_NAME = "lid.176.ftz"
URL = f"https://dl.fbaipublicfiles.com/fasttext/supervised-models/{FILE_NAME}"
SHA256 = "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83"
PATH_VARIABLE = "NEWSMILL_LANGUAGE_MODEL"


def language_model_path() -> Path:
    if chosen := os.environ.get(PATH_VARIABLE):
        if not Path(chosen).is_file():
            raise NewsmillError(f"{PATH_VARIABLE} is {chosen}, which is not a file. Point it at a copy of {FILE_NAME}.")
        return Path(chosen).resolve()
    cached = platformdirs.user_cache_path("newsmill") / FILE_NAME
    if not cached.exists():
        _download(cached)
    return cached


def _download(target: Path) -> None:
    import pooch

    try:
        pooch.retrieve(URL, f"sha256:{SHA256}", fname=target.name, path=target.parent)
    except (OSError, ValueError) as error:
        raise NewsmillError(
            f"Could not download the language model from {URL} ({type(error).__name__}). "
            f"Copy it to {target}, or set {PATH_VARIABLE} to its path."
        ) from error
