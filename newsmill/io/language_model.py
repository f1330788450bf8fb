"""Finds fastText's language identification model, downloading it once per user."""

import hashlib
import os
from pathlib import Path

import platformdirs

from newsmill.errors import NewsmillError
from newsmill.io.files import replace_local_file

FILE_NAME = "lid.176.ftz"
URL = f"https://dl.fbaipublicfiles.com/fasttext/supervised-models/{FILE_NAME}"
SHA256 = "8f3472cfe8738a7b6099e8e999c3cbfae0dcd15696aac7d7738a8039db603e83"
PATH_VARIABLE = "NEWSMILL_LANGUAGE_MODEL"


def language_model_path() -> Path:
    if chosen := os.environ.get(PATH_VARIABLE):
        if not Path(chosen).is_file():
            raise NewsmillError(f"{PATH_VARIABLE} is {chosen}, which is not a file. Point it at a copy of {FILE_NAME}.")
        return Path(chosen).resolve()
    if not _cached().exists():
        _download(_cached())
    return _cached()


def cache_from(copy: Path) -> None:
    """Fill the cache from a copy on this machine, if that is the very file that would be downloaded."""
    if not _cached().exists() and hashlib.sha256(model := copy.read_bytes()).hexdigest() == SHA256:
        replace_local_file(_cached(), model)


def _cached() -> Path:
    return platformdirs.user_cache_path("newsmill", ensure_exists=True) / FILE_NAME


def _download(target: Path) -> None:
    import pooch

    try:
        pooch.retrieve(URL, f"sha256:{SHA256}", fname=target.name, path=target.parent)
    except (OSError, ValueError) as error:
        raise NewsmillError(
            f"Could not download the language model from {URL} ({type(error).__name__}). "
            f"Copy it to {target}, or set {PATH_VARIABLE} to its path."
        ) from error
