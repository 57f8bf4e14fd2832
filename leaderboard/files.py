"""Files that are whole or absent, whatever happens while they are written."""

import os
import uuid
from pathlib import Path

from filelock import FileLock


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def lock_for(path: Path) -> FileLock:
    """Held by whoever reads `path` in order to write it. A killed holder frees it."""
    return FileLock(path.with_name(f"{path.name}.lock"))
