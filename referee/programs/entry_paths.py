"""Tells from its path whether a BOT is an entry, without what it takes to read one."""

import os
import re

MANIFEST = "entry.toml"
ARCHIVE = re.compile(r"(?i)\.(zip|tgz|tar(\.(gz|bz2|xz))?)$")


def is_entry(path: str) -> bool:
    return os.path.isdir(path) or is_archive(path) or is_foreign_archive(path)


def is_archive(path: str) -> bool:
    return ARCHIVE.search(path) is not None and os.path.isfile(path)


def is_foreign_archive(path: str) -> bool:
    return path.lower().endswith((".rar", ".7z")) and os.path.isfile(path)


def entry_stem(path: str) -> str:
    return ARCHIVE.sub("", path) if is_archive(path) else path
