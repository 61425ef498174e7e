"""A folder or an archive as a bot: its files, its manifest, and how it is built and run."""

import os
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from mexican_train.engine.errors import InputError
from mexican_train.referee.common.files import describe_os_error
from mexican_train.referee.common.toml_file import as_text, read_toml
from mexican_train.referee.programs.archives import unpacked
from mexican_train.referee.programs.command import (
    MANIFEST,
    is_archive,
    is_entry,
    is_foreign_archive,
)
from mexican_train.referee.programs.folders import (
    MANIFEST_NAME,
    checked,
    entry_files,
    hash_files,
    sha256_of,
)
from mexican_train.referee.programs.outputs import is_ignored, is_ours, is_output, lfs_notes
from mexican_train.referee.programs.program import MAX_NAME, Variables
from mexican_train.referee.programs.recipes import Recipe, infer_recipe
from mexican_train.referee.programs.sources import DOCUMENT
from mexican_train.referee.system.shortage import raise_if_shortage

_KEYS = ("name", "build", "run", "author", "env")


class Entry(NamedTuple):
    #: The manifest's. Either may be empty.
    name: str
    author: str
    #: The folder or the archive that was given.
    path: str
    #: Where its files are, below any folders that only wrap it.
    folder: str
    recipe: Recipe
    #: Hashes by relative path.
    files: Mapping[str, str]
    sha256: str
    #: For a git revision, the folder of the working tree that `folder` is a version of.
    working: str = ""


def has_manifest(folder: str) -> bool:
    return os.access(folder, os.R_OK) and any(map(MANIFEST_NAME.fullmatch, os.listdir(folder)))


def entries_in(folder: str) -> list[str]:
    """The path of each folder and archive in a folder of entries."""
    return [path for path in _listed(folder) if is_entry(path) and not _is_ours(path, "")]


def strays_in(folder: str) -> list[str]:
    """The names of the files in a folder of entries that are neither entries nor documents."""
    names = [os.path.basename(path) for path in _listed(folder) if not is_entry(path)]
    return [name for name in names if not (DOCUMENT.fullmatch(name) or _is_ours(folder, name))]


def _listed(folder: str) -> list[str]:
    try:
        names = sorted(name for name in os.listdir(folder) if not is_ignored(name))
    except OSError as error:
        raise InputError(
            f"cannot list the entries in {folder}: {describe_os_error(error)}"
        ) from None
    return [os.path.join(folder, name) for name in names if not name.startswith(".")]


def read_entry(path: str, shown: str | None = None) -> Entry:
    """Hash a folder or an archive, and settle its recipe. Messages call it `shown`."""
    shown = os.path.normpath(shown or path)
    if is_foreign_archive(path):
        raise InputError(f"{shown} cannot be unpacked here; unpack it, or ask for a zip")
    if not is_entry(path):
        raise InputError(f"{shown} is not a folder, a .zip or a .tar.gz")
    try:
        folder = contents_of(path, shown)
        table = _read_manifest(folder, shown)
        needed = f"{table.get('build', '')} {table['run']}" if "run" in table else ""
        # What an entry builds for itself is no part of it.
        needed = "" if "cargo" in table.get("build", "") else needed
        names = checked(folder, entry_files(folder, needed), shown)
        recipe = Recipe(run=table["run"]) if "run" in table else _infer(folder, names, shown, table)
        files = hash_files(folder, names)
    except OSError as error:
        raise_if_shortage(error)
        raise InputError(f"cannot read {error.filename}: {describe_os_error(error)}") from None
    except RecursionError:
        raise InputError(f"{shown} has folders or chains of links that are too deep") from None
    env = dict(recipe.env) | dict(table.get("env", ()))
    recipe = recipe._replace(build=table.get("build", recipe.build), env=tuple(env.items()))
    name, author = table.get("name", ""), table.get("author", "")
    return Entry(name, author, os.path.abspath(path), folder, recipe, files, sha256_of(files))


def contents_of(path: str, shown: str) -> str:
    """The folder that has the files of a folder or an archive."""
    return _innermost(unpacked(path, shown) if is_archive(path) else os.path.abspath(path), shown)


def _infer(folder: str, names: list[str], shown: str, table: Mapping[str, Any]) -> Recipe:
    if "build" in table and "package.json" not in names:
        return Recipe(evidence=MANIFEST)
    try:
        return infer_recipe(folder, set(names), shown)
    except InputError as error:
        raise InputError("\n".join([*lfs_notes(folder, names, shown), str(error)])) from None


def _innermost(folder: str, shown: str, archives: int = 2) -> str:
    """Go down through folders that hold only one other or an archive, and perhaps a report."""
    while True:
        names = [name for name in os.listdir(folder) if not is_ignored(name)]
        names = [name for name in names if not (DOCUMENT.fullmatch(name) or _is_ours(folder, name))]
        inner = os.path.join(folder, *names[:1])
        if len(names) != 1 or os.path.islink(inner):
            return folder
        if archives and is_archive(inner):
            return _innermost(unpacked(inner, os.path.join(shown, *names)), shown, archives - 1)
        if not os.path.isdir(inner):
            return folder
        is_package = os.path.exists(os.path.join(inner, "__init__.py"))
        if is_package and os.path.exists(os.path.join(inner, "__main__.py")):
            return folder
        folder = inner


def _is_ours(folder: str, name: str) -> bool:
    """Whether it is something that the referee wrote, or a folder of such, as a site has."""
    path = os.path.join(folder, name)
    if os.path.isdir(path) and os.access(path, os.R_OK) and (names := os.listdir(path)):
        return all(is_output(os.path.join(path, each)) for each in names)
    return is_ours(path)


def _read_manifest(folder: str, shown: str) -> dict[str, Any]:
    """The keys that have a value. There are none without a manifest."""
    names = sorted(filter(MANIFEST_NAME.fullmatch, os.listdir(folder)), key=MANIFEST.__ne__)
    if not names:
        return {}
    checked(folder, names[:1], shown)
    path, where = os.path.join(folder, names[0]), os.path.join(shown, names[0])
    table = read_toml(path, _KEYS, where)
    values: dict[str, Any] = {"env": _read_env(table.pop("env", {}), where)}
    values |= {key: as_text(value, key, where) for key, value in table.items()}
    values["name"] = name = "_".join(values.get("name", "").split())
    if len(name) > MAX_NAME or not name.isprintable() or re.search(r"[=/\\'\"]", name):
        raise InputError(
            f"{where}: a name has up to {MAX_NAME} printable characters, and none of = / \\ ' \""
        )
    return {key: value for key, value in values.items() if value}


def _read_env(table: object, where: str) -> Variables:
    if not isinstance(table, dict) or not all(re.fullmatch(r"(?a)[^\W\d]\w*", k) for k in table):
        raise InputError(f'{where}: write the variables as env = {{ DEPTH = "3" }}')
    return tuple((name, as_text(value, name, where)) for name, value in table.items())
