"""Writing a file whole or not at all."""

import contextlib
import os
import stat
from pathlib import Path

from hiedit.errors import OutputError


class OutputExistsError(OutputError):
    """The file is there already, and replacing it was not asked for."""


def write_atomically(path: Path, data: bytes, overwrite: bool) -> None:
    """Whatever happens, `path` holds the old file or the new one."""
    try:
        _write(path, data, overwrite)
    except FileExistsError:
        raise OutputExistsError("the file exists already") from None
    except OSError as error:
        raise OutputError(f"cannot write: {error.strerror or error}") from None


def _write(path: Path, data: bytes, overwrite: bool) -> None:
    if path.is_dir():
        raise OutputError("cannot write: it is a folder")
    if path.exists() and not path.is_file():
        # Renaming over /dev/null or a pipe would destroy it.
        path.write_bytes(data)
        return
    # Replacing a link would leave the file behind it as it was.
    target = Path(os.path.realpath(path)) if overwrite else path
    # The name is short whatever the target's, and no photo's, so a batch never picks it up.
    draft = target.with_name(f".hiedit-{os.urandom(8).hex()}.part")
    try:
        with draft.open("xb") as file:
            if overwrite:
                _copy_permissions(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(target)
        else:
            _publish_as_new(draft, target)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()


def _copy_permissions(old: Path, new: Path) -> None:
    """A private photo stays private. Some file systems have no permissions to copy."""
    with contextlib.suppress(OSError):
        new.chmod(stat.S_IMODE(old.stat().st_mode))


def _publish_as_new(draft: Path, target: Path) -> None:
    try:
        os.link(draft, target)
    except FileExistsError:
        raise
    except OSError:
        # Memory cards and some network shares have no hard links: claim the name, then fill it.
        target.touch(exist_ok=False)
        try:
            draft.replace(target)
        except BaseException:
            target.unlink()
            raise
