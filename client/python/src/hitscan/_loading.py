"""Loading model files, by way of the `hitscan` program."""

import json
import os
import shutil
import subprocess
import warnings
from collections.abc import Sequence
from pathlib import Path

from numpy.typing import ArrayLike

from ._arguments import Doubles, matrix, vector
from ._connection import Connection
from ._errors import LoadError


def load_files(
    connection: Connection,
    scene: str,
    paths: Sequence[str | os.PathLike[str]],
    *,
    name: str | None,
    groups: Sequence[str],
    clear: bool,
    transform: ArrayLike | None,
    up: ArrayLike | None,
) -> int:
    program = shutil.which("hitscan")
    if program is None:
        raise LoadError("model files are read by the hitscan program, which is not on the PATH")
    values = [
        ("--scene", scene),
        ("--name", name),
        ("--up", None if up is None else _listed(vector(up, "up"))),
        ("--move-by", None if transform is None else _listed(matrix(transform, "transform").T)),
        *(("--group", group) for group in groups),
    ]
    command = [program, "load", "--json", *(["--clear"] if clear else [])]
    command += [f"{flag}={value}" for flag, value in values if value is not None]
    command += [str(Path(path).absolute()) for path in paths]
    others = {key: value for key, value in os.environ.items() if not key.startswith("HITSCAN_")}
    done = subprocess.run(
        command,
        env=others | connection.environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise LoadError(done.stderr.strip() or f"hitscan ended with status {done.returncode}")
    for notice in done.stderr.splitlines():
        warnings.warn(notice, stacklevel=3)
    return int(json.loads(done.stdout)["revision"])


def _listed(numbers: Doubles) -> str:
    return ",".join(map(repr, numbers.ravel().tolist()))
