"""Reading labelled images from a NumPy archive, such as MedMNIST's."""

import zipfile
import zlib
from typing import Any

import numpy as np

from peaslab.common import InputError
from peaslab.common.files import FileName, require_input

ARRAYS = ("train_images", "train_labels", "test_images", "test_labels")


def read_archive(path: FileName, most: int) -> list[Any]:
    """The four arrays, if they unpack to at most `most` bytes. Nothing is unpickled."""
    require_input(path, most)
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= most:
            with np.load(path, allow_pickle=False) as arrays:
                return [arrays[name] for name in ARRAYS]
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError):
        raise InputError(f"this is not an archive of {', '.join(ARRAYS)}.", file=path) from None
    raise InputError(f"it unpacks to over {most:,} bytes; use fewer images.", file=path)
