"""Installs the top-level folders as one package and compiles each module that has a .pxd."""

import ast
import gc
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build import build
from setuptools.command.build_ext import build_ext
from setuptools.command.editable_wheel import editable_wheel
from setuptools.errors import BaseError, CCompilerError, SetupError

PACKAGE = "mexican_train"
LAYERS = ("engine", "protocol", "bots", "referee")
# Cython finds a .pxd by its module's name, so it works on a copy laid out as installed.
STAGE = Path("build/cython")
# Modules of constants and small functions, which the compiled ones take in as C. See `declare`.
INLINED = ("engine/codes", "engine/fast", "bots/champion/inputs", "bots/champion/sizes")
# Cython's own helpers, such as its function type, are compiled once, into this module.
HELPERS = f"{PACKAGE}._cyutility"
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
    "emit_code_comments": False,
}
# How hard to optimise each module or package, where that is not -O2.
LEVELS = {
    # These mostly call Python, so more would cost much time to compile and gain next to no speed.
    "-O1": ("_cyutility", "engine.tiles", "protocol.match", "protocol.parser", "referee."),
    # These are small, and handle every byte of the protocol.
    "-O3": ("protocol.buffer", "protocol.scanner"),
}
# Cython marks the code that runs once, at import. It is long, so GCC is told not to optimise it.
PRELUDE = STAGE / "prelude.h"
PRELUDE_TEXT = """#if defined(__GNUC__) && !defined(__clang__)
#define CYTHON_SMALL_CODE __attribute__((cold, optimize("O0")))
#endif
"""


def flags(name: str) -> list[str]:
    """A module's options for GCC and Clang. Python's own -O3 -g takes much longer to build."""
    if os.name != "posix":
        return []
    # On Arm, they would round a * b + c once, where Python rounds it twice.
    exact = ["-ffp-contract=off"]
    if "CFLAGS" in os.environ:
        return exact
    module = name.removeprefix(f"{PACKAGE}.")
    level = next((each for each in LEVELS if module.startswith(LEVELS[each])), "-O2")
    vectors = [] if level == "-O1" else ["-ftree-vectorize"]
    direct_calls = ["-fno-plt"] if sys.platform == "linux" else []
    return [*exact, level, *vectors, *direct_calls, "-g0", "-include", str(PRELUDE)]


def keep_only(wanted: set[Path], folder: Path) -> None:
    for path in list(folder.rglob("*")):
        if path.is_file() and path not in wanted:
            path.unlink()


def declare(source: str) -> str:
    """A .pxd with a module's numbers as C constants, its bytes as arrays, its functions inline."""
    imports, functions, values = [], [], {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom):
            imports.append(ast.unparse(node).replace(" import ", " cimport "))
        elif isinstance(node, ast.Assign):
            exec(ast.unparse(node), values)
        elif isinstance(node, ast.FunctionDef):
            result = ast.unparse(node.returns).replace("bool", "bint")
            arguments = ", ".join(f"{each.annotation.id} {each.arg}" for each in node.args.args)
            functions.append(f"cdef inline {result} {node.name}({arguments}) noexcept:")
            steps = [step for step in node.body if isinstance(step, ast.Assign)]
            functions += [f"    cdef int {step.targets[0].id}" for step in steps]
            functions += [f"    {line}" for line in ast.unparse(node.body).splitlines()]
    constants = []
    for name, value in values.items():
        if isinstance(value, int):
            constants.append(f"cdef enum:\n    {name} = {0 if name == 'NEEDS_LISTS' else value}")
        elif isinstance(value, bytes):
            array = f"static const unsigned char mt{name}[] = {{{','.join(map(str, value))}}};"
            constants += ["cdef extern from *:", f'    """{array}"""']
            constants.append(f'    const unsigned char *{name} "mt{name}"')
    return "\n".join([*imports, *constants, *functions, ""])


def import_as_c(source: bytes) -> bytes:
    """A compiled module's source, with its imports of the INLINED modules made C imports."""
    names = "|".join(Path(module).name for module in INLINED)
    pattern = rf"(?m)^from (?={PACKAGE}\S*(\.| import )({names})\b)"
    return re.sub(pattern.encode(), b"from cython.cimports.", source)


def stage() -> None:
    """Brings the copy up to date. Cython goes by dates, so only changed files are written."""
    wanted = {STAGE / PACKAGE / "__init__.py": b""}
    for layer in LAYERS:
        for source in (*Path(layer).rglob("*.py"), *Path(layer).rglob("*.pxd")):
            text, is_compiled = source.read_bytes(), source.with_suffix(".pxd").exists()
            wanted[STAGE / PACKAGE / source] = import_as_c(text) if is_compiled else text
    for module in INLINED:
        declarations = declare(Path(f"{module}.py").read_text("utf-8"))
        wanted[STAGE / PACKAGE / f"{module}.pxd"] = declarations.encode()
    translations = {path.with_suffix(".c") for path in wanted if path.suffix == ".pxd"}
    translations.add(STAGE.joinpath(*HELPERS.split(".")).with_suffix(".c"))
    changed = [path for path in wanted if not path.exists() or path.read_bytes() != wanted[path]]
    # Cython overlooks what a module takes in through an INLINED one, such as a class's layout.
    shared = {*STAGE.glob(f"{PACKAGE}/engine/*.pxd")}
    shared |= {STAGE / PACKAGE / f"{module}.pxd" for module in INLINED}
    keep_only(wanted.keys() | (set() if shared & {*changed} else translations), STAGE / PACKAGE)
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wanted[path])


def translate(name: str) -> list[str]:
    """The C source of a staged module, which Cython writes if it is out of date."""
    from Cython.Build import cythonize

    source = STAGE.joinpath(*name.split(".")).with_suffix(".c" if name == HELPERS else ".py")
    (translated,) = cythonize(
        Extension(name, [str(source)]),
        include_path=[str(STAGE)],
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=HELPERS,
    )
    return translated.sources


class BuildWithoutLeftovers(build):
    """setuptools installs all that it finds in build/, even a module that has since been deleted.

    Only the compiled modules that are still wanted are kept, since they take long to make.
    """

    def run(self) -> None:
        compiled = self.get_finalized_command("build_ext").get_outputs()
        keep_only(set(map(Path, compiled)), Path(self.build_lib, PACKAGE))
        for interrupted in Path(self.build_base).glob("bdist.*"):
            shutil.rmtree(interrupted)
        super().run()


class BuildAllOrNothing(build_ext):
    """Compiled modules call each other in C, so either all are compiled or none is."""

    def run(self) -> None:
        if not self.editable_mode and not os.environ.get("MT_REFEREE_UNCOMPILED"):
            try:
                super().run()
                return
            except (BaseError, CCompilerError, OSError) as error:
                self.warn(f"cannot compile ({error}); the same source will run uncompiled")
        for extension in self.extensions:
            Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
        self.extensions = []

    def build_extensions(self) -> None:
        STAGE.mkdir(parents=True, exist_ok=True)
        probe = STAGE / "probe.c"
        probe.write_text("#include <Python.h>\n")
        self.compiler.compile([str(probe)], output_dir=self.build_temp)

        stage()
        PRELUDE.write_text(PRELUDE_TEXT)
        # Cython's trees are large and long-lived, so collecting often would find nothing.
        gc.set_threshold(200_000)
        with ThreadPoolExecutor(os.cpu_count()) as compilers:
            builds = []
            for extension in self.extensions:
                extension.sources = translate(extension.name)
                builds.append(compilers.submit(self.build_extension, extension))
        for each in builds:
            each.result()


class EditThroughLinks(editable_wheel):
    """Puts src/ on the path. Its links lay the folders out as installed, which editors can follow.

    Every other kind of install takes the folders themselves, so it needs no links.
    """

    def run(self) -> None:
        for layer in LAYERS:
            link = Path("src", PACKAGE, layer)
            if link.is_dir() and not link.samefile(layer):
                raise SetupError(f"{link} is a copy of {layer}/ instead of a link; delete it")
            if not link.is_dir():  # An sdist has no links, and git may have written them as text.
                made = link.with_suffix(".new")
                try:
                    made.symlink_to(Path("..", "..", layer), target_is_directory=True)
                except OSError as error:
                    advice = "on Windows, turn on Developer Mode, or install without --editable"
                    raise SetupError(f"cannot make the link {link} ({error}); {advice}") from None
                link.unlink(missing_ok=True)
                made.rename(link)
        self.package_dir = self.distribution.package_dir = {"": "src"}
        self.distribution.packages.remove(f"{PACKAGE}.rules")  # The engine finds it in place.
        super().run()


# rules/ is only data, which the engine finds beside itself.
folders = {f"{PACKAGE}.{folder}": folder for folder in (*LAYERS, "rules")}
packages = [PACKAGE, *folders]
packages += [f"{PACKAGE}.{layer}.{name}" for layer in LAYERS for name in find_packages(layer)]
compiled = [
    ".".join((PACKAGE, *declarations.with_suffix("").parts))
    for layer in LAYERS
    for declarations in sorted(Path(layer).rglob("*.pxd"))
]

setup(
    packages=packages,
    package_dir={PACKAGE: f"src/{PACKAGE}"} | folders,
    package_data={
        "": ["py.typed", "templates/**/*", "starters/**/*", "*.json"],
        f"{PACKAGE}.rules": ["*.toml"],
    },
    include_package_data=False,
    ext_modules=[
        Extension(name, [], extra_compile_args=flags(name)) for name in (HELPERS, *compiled)
    ],
    cmdclass={
        "build": BuildWithoutLeftovers,
        "build_ext": BuildAllOrNothing,
        "editable_wheel": EditThroughLinks,
    },
)
