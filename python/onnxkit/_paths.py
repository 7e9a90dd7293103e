"""The ways in which a caller names files."""

from __future__ import annotations

import os
from collections.abc import Iterable

PathLike = str | os.PathLike[str]


def as_paths(paths: PathLike | Iterable[PathLike]) -> Iterable[PathLike]:
    """Several paths, for a parameter that also takes one."""
    return [paths] if isinstance(paths, str | os.PathLike) else paths
