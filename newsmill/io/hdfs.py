"""HDFS through hdfs-native, which needs no Hadoop libraries, with the guarantees that a lake relies on."""

from typing import Any

from hdfs_native.fsspec import HdfsFileSystem

from newsmill.io.atomic import atomic_write


class LakeHdfs(HdfsFileSystem):
    def pipe_file(self, path: str, value: bytes, **_: Any) -> None:
        """Readers see the old content or the new, never a part."""
        with atomic_write(path, self) as draft, self.open(draft, "wb") as file:
            file.write(value)

    def mv(self, path1: str, path2: str, **_: Any) -> None:
        """Replaces a file that is there, as other file systems do."""
        super().mv(path1, path2, overwrite=True)

    def _open(self, path: str, mode: str = "rb", *arguments: Any, **options: Any) -> Any:
        """Adds the mode `xb`, by which only one of two writers gets the lease."""
        if mode == "xb":
            return super()._open(path, "wb", overwrite=False)
        return super()._open(path, mode, *arguments, **options)
