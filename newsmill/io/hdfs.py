"""HDFS through hdfs-native, which needs no Hadoop libraries, with the guarantees that a lake relies on."""

import uuid
from typing import Any

from hdfs_native.fsspec import HdfsFileSystem


class LakeHdfs(HdfsFileSystem):
    def pipe_file(self, path: str, value: bytes, **_: Any) -> None:
        """Readers see the old content or the new, never a part."""
        draft = f"{path}.{uuid.uuid4().hex}.tmp"
        with self.open(draft, "wb") as file:
            file.write(value)
        self.mv(draft, path, overwrite=True)

    def _open(self, path: str, mode: str = "rb", *arguments: Any, **options: Any) -> Any:
        """Adds the mode `xb`, by which only one of two writers gets the lease."""
        if mode == "xb":
            return super()._open(path, "wb", overwrite=False)
        return super()._open(path, mode, *arguments, **options)
