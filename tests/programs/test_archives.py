"""What plays as a folder plays as an archive, and what a tool vendored arrives unchanged."""

import json
import os
import shutil
import struct
import zipfile
import zlib
from hashlib import sha256
from pathlib import Path

import pytest

from mexican_train.engine.errors import InputError
from mexican_train.referee.programs.archives import names_in, unpacked_class
from mexican_train.referee.programs.entries import read_entry
from mexican_train.referee.table.conditions import Conditions
from mexican_train.referee.table.seating import Launcher
from tests.programs.bots import entrant, shell, write
from tests.programs.test_entries import write_zip
from tests.support import need

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
SCRIPT = "\ufeff#!/bin/sh\r\necho\r\n"


@pytest.fixture
def small_limits(monkeypatch):
    for module in ("archives", "folders"):
        monkeypatch.setattr(f"mexican_train.referee.programs.{module}.MAX_FILES", 10)
        monkeypatch.setattr(f"mexican_train.referee.programs.{module}.MAX_BYTES", 10_000)


@pytest.mark.parametrize("format", ["zip", "gztar"])
@pytest.mark.parametrize(
    "clutter", [".venv/lib/site-packages/{}.py", "target/debug/{}", ".git/{}", ".idea/{}", "{}.log"]
)
def test_what_is_left_out_is_not_held_against_an_archive(clutter, format, small_limits):
    files = {"entry.toml": 'run = "greedy book.log"', "book.log": "", "Cargo.toml": ""}
    files |= {"node_modules/a.js": "", "node_modules/a.log": ""}
    left_out = {".venv/pyvenv.cfg": ""} | {clutter.format(n): "x" * 1000 for n in range(60)}
    folder = read_entry(write(files | left_out, "b"))
    assert sorted(folder.files) == sorted(files)
    assert read_entry(shutil.make_archive("b", format, ".", "b")).sha256 == folder.sha256


@pytest.mark.parametrize("format", ["zip", "gztar"])
@pytest.mark.parametrize("name", ["big", "target/big", "site-packages/big", "node_modules/a.log"])
def test_what_counts_is_still_held_to_the_limit(name, format, small_limits):
    write({"bot.sh": "", name: "x" * 10_001}, "b")
    with pytest.raises(InputError, match="past an entry's limit"):
        read_entry(shutil.make_archive("b", format, "b"))


@pytest.mark.parametrize(
    ("name", "page", "has_field"),
    [("données", "cp437", False), ("João Ø", "cp850", False), ("книга", "cp866", True)],
)
def test_a_zip_from_windows_has_the_names_of_its_folder(name, page, has_field):
    raw = name.encode(page)
    item = zipfile.ZipInfo("#" * len(raw))
    if has_field:
        field = struct.pack("<BI", 1, zlib.crc32(raw)) + name.encode()
        item.extra = struct.pack("<HH", 0x7075, len(field)) + field
    path = Path(write_zip("b.zip", {item: "x", "bot.sh": ""}))
    path.write_bytes(path.read_bytes().replace(b"#" * len(raw), raw))
    assert read_entry("b.zip").files == read_entry(write({name: "x", "bot.sh": ""}, "b")).files


def test_an_archive_alone_beside_a_report_is_the_entry():
    write({"report.pdf": ""}, "ann")
    write_zip("ann/final.zip", {"b/bot.sh": "x"})
    assert read_entry("ann").sha256 == read_entry(write({"bot.sh": "x"}, "b")).sha256


def test_a_bad_hand_in_costs_only_its_author(small_limits):
    files = {f"{who}/{n}": "x" * 900 for who in ("ann", "bob") for n in range(10)}
    files |= {"big/a": "x" * 10_001, "out/../../a": "", "twice/a": "", "twice/a/b": ""}
    with zipfile.ZipFile("class.zip", "w") as archive:
        for name, text in ({"cut/a": "whole", "cut/b": "to be damaged"} | files).items():
            archive.writestr(name, text)
    Path("class.zip").write_bytes(Path("class.zip").read_bytes().replace(b"to be", b"is so"))
    assert len(names_in("class.zip", "class.zip")) == 26
    for _ in ("unpacked", "kept"):
        folder, refused = unpacked_class("class.zip", "class.zip")
        assert {each: len(os.listdir(f"{folder}/{each}")) for each in os.listdir(folder)} == {
            "ann": 10,
            "bob": 10,
        }
        causes = {"big": "limit", "out": "outside", "twice": "two things", "cut": "damaged"}
        assert {name: causes[name] in why for name, why in refused.items()} == dict.fromkeys(
            causes, True
        )


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("folder", "mark"),
    [
        ("deps/crate", ".cargo-checksum.json"),
        ("vendor", "modules.txt"),
        ("node_modules", "a.js"),
        ("lib", "a-1.dist-info/RECORD"),
    ],
)
def test_what_a_tool_vendored_reaches_the_build_byte_for_byte(folder, mark, as_zip):
    inner = dict.fromkeys([mark, ".vscode/a.json", "t/a.log", "run.sh", "Makefile", "a~"], SCRIPT)
    own = {"entry.toml": 'run = "greedy"', "own.sh": SCRIPT, "own.log": "", f"{folder}/._a": ""}
    write(own | {f"{folder}/{name}": text for name, text in inner.items()}, "b")
    bot = entrant(shutil.make_archive("b", "zip", "b") if as_zip else "b")
    built = Path(bot.ready(Launcher(Conditions())).directory)
    found = [path for path in (built / folder).rglob("*") if path.is_file()]
    assert {
        it.relative_to(built / folder).as_posix(): it.read_bytes().decode() for it in found
    } == inner
    assert (built / "own.sh").read_bytes() == b"#!/bin/sh\necho\n"
    assert not (built / "own.log").exists()


@pytest.mark.slow
def test_cargo_accepts_the_checksums_of_a_vendored_crate():
    need("cargo")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    crate = {"Cargo.toml": package.format("dep"), "src/lib.rs": "", "ci.sh": SCRIPT}
    crate |= dict.fromkeys([".vscode/a.json", "t/a.log", ".DS_Store"], "")
    sums = {name: sha256(text.encode()).hexdigest() for name, text in crate.items()}
    crate[".cargo-checksum.json"] = json.dumps({"files": sums, "package": "0" * 64})
    files = {
        "Cargo.toml": package.format("bot") + '[dependencies]\ndep = "1"\n',
        "src/main.rs": "fn main() {}",
        ".cargo/config.toml": 'source.crates-io.replace-with = "v"\nsource.v.directory = "vendor"',
    }
    write(files | {f"vendor/dep/{name}": text for name, text in crate.items()}, "b")
    program = entrant(shutil.make_archive("b", "zip", "b")).ready(Launcher(Conditions()))
    assert os.path.basename(program.argv[0]) == "bot"


def test_a_git_lfs_pointer_is_named_as_the_cause():
    with pytest.raises(InputError, match=r"^b has only a Git LFS pointer in place of bot\.bin"):
        read_entry(write({"bot.bin": POINTER}, "b"))
    assert read_entry(write({"bot.sh": shell("x"), "unused.bin": POINTER}, "c")).recipe.run
