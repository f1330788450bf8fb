"""From the `settings` of the Python API to overrides, which a lake can remember, and functions, which it cannot."""

import hashlib
import io
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import CodeType
from typing import Any

from newsmill.errors import NewsmillError
from newsmill.recipe.overrides import as_override

Settings = Mapping[str, Any] | Sequence[str]
"""Nested as in a recipe, or with dotted keys, or a list of "key=value" as `--set` takes them."""
FILTERS_KEY = "filters.reject"
SECTIONS_WITH_FUNCTIONS = ("filters", FILTERS_KEY)


def parse_settings(settings: Settings | None) -> tuple[list[str], dict[str, bytes]]:
    """The overrides, and each filter's pickled function by its reason."""
    if not isinstance(settings, Mapping):
        return [settings] if isinstance(settings, str) else list(settings or ()), {}
    overrides, functions = list[str](), dict[str, bytes]()
    for key, value in _flattened(settings):
        if callable(value):
            section, _, reason = key.rpartition(".")
            if section != FILTERS_KEY:
                raise NewsmillError(f"{key} cannot be a function. Only the entries of {FILTERS_KEY} can.")
            functions[reason], digest = _pickled(value, reason)
            value = {"function": getattr(value, "__name__", type(value).__name__), "file": None, "digest": digest}
        overrides.append(as_override(key, value))
    return overrides, functions


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if (key := f"{prefix}{name}") in SECTIONS_WITH_FUNCTIONS and isinstance(value, Mapping):
            yield from _flattened(value, f"{key}.")
        else:
            yield key, value


def _pickled(function: Callable[..., object], reason: str) -> tuple[bytes, str]:
    """The function with all that it uses, and a digest of that which is the same in every process."""
    from pyspark import cloudpickle

    class StablePickler(cloudpickle.CloudPickler):
        def persistent_id(self, value: object) -> object:
            """Leaves out what differs between equal functions: where they stand, and the order within sets."""
            if isinstance(value, CodeType):
                return value.co_code, value.co_consts, value.co_names
            return sorted(map(repr, value)) if isinstance(value, set | frozenset) else None

    # By default a module's function is pickled as its name. That hides an edit, and executors lack the module.
    unregistered = [
        module
        for module in _modules_beside(function)
        if module.__name__ not in cloudpickle.list_registry_pickle_by_value()
    ]
    for module in unregistered:
        cloudpickle.register_pickle_by_value(module)
    try:
        StablePickler(stable := io.BytesIO()).dump(function)  # type: ignore[no-untyped-call]
        return cloudpickle.dumps(function), hashlib.sha256(stable.getvalue()).hexdigest()[:12]
    except Exception as error:
        raise NewsmillError(f"The filter {reason} cannot be sent to Spark's workers: {error}") from error
    finally:
        for module in unregistered:
            cloudpickle.unregister_pickle_by_value(module)


def _modules_beside(function: Callable[..., object]) -> list[Any]:
    """The user's own modules: the function's, and those in the same folder, unless it is an installed package's."""
    home = sys.modules.get(getattr(getattr(function, "func", function), "__module__", ""))
    # A notebook has no file, and imports from the current folder.
    folder = Path(getattr(home, "__file__", None) or "notebook").absolute().parent
    if folder.is_relative_to(sys.prefix) or folder.is_relative_to(sys.base_prefix):
        return []
    files = (
        (name, module, getattr(module, "__dict__", {}).get("__file__")) for name, module in sys.modules.copy().items()
    )
    return [module for name, module, file in files if file and name == module.__name__ and Path(file).parent == folder]
