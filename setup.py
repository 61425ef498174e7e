"""Installs the top-level folders as one package and compiles each module that has a .pxd."""

import ast
import os
import re
import shutil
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
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
}
# Python's own -O3 -g takes much longer to build.
SPEED_FLAGS = [] if "CFLAGS" in os.environ else ["-O2", "-ftree-vectorize", "-g0"]
# On Arm, GCC and Clang would round a * b + c once, where Python rounds it twice.
FLAGS = [*SPEED_FLAGS, "-ffp-contract=off"] if os.name == "posix" else []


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
    changed = [path for path in wanted if not path.exists() or path.read_bytes() != wanted[path]]
    # Cython overlooks what a module takes in through an INLINED one, such as a class's layout.
    shared = {*STAGE.glob(f"{PACKAGE}/engine/*.pxd")}
    shared |= {STAGE / PACKAGE / f"{module}.pxd" for module in INLINED}
    keep_only(wanted.keys() | (set() if shared & {*changed} else translations), STAGE / PACKAGE)
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wanted[path])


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
                self.parallel = os.cpu_count()
                super().run()
                return
            except (BaseError, CCompilerError, OSError) as error:
                self.warn(f"cannot compile ({error}); the same source will run uncompiled")
        for extension in self.extensions:
            Path(self.get_ext_fullpath(extension.name)).unlink(missing_ok=True)
        self.extensions = []

    def build_extensions(self) -> None:
        from Cython.Build import cythonize

        STAGE.mkdir(parents=True, exist_ok=True)
        probe = STAGE / "probe.c"
        probe.write_text("#include <Python.h>\n")
        self.compiler.compile([str(probe)], output_dir=self.build_temp)

        stage()
        staged = [
            Extension(each.name, [str(STAGE.joinpath(*each.name.split(".")).with_suffix(".py"))])
            for each in self.extensions
        ]
        translated = cythonize(staged, include_path=[str(STAGE)], compiler_directives=DIRECTIVES)
        sources = {each.name: each.sources for each in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().build_extensions()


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
        super().run()


# rules/ is only data, which the engine finds beside itself.
folders = {f"{PACKAGE}.{folder}": folder for folder in (*LAYERS, "rules")}
packages = [PACKAGE, *folders]
packages += [f"{PACKAGE}.{layer}.{name}" for layer in LAYERS for name in find_packages(layer)]

setup(
    packages=packages,
    package_dir={PACKAGE: f"src/{PACKAGE}"} | folders,
    package_data={
        "": ["py.typed", "templates/**/*", "starters/**/*", "*.json"],
        f"{PACKAGE}.rules": ["*.toml"],
    },
    include_package_data=False,
    ext_modules=[
        Extension(
            ".".join((PACKAGE, *declarations.with_suffix("").parts)),
            [str(declarations.with_suffix(".py"))],
            extra_compile_args=FLAGS,
        )
        for layer in LAYERS
        for declarations in sorted(Path(layer).rglob("*.pxd"))
    ],
    cmdclass={
        "build": BuildWithoutLeftovers,
        "build_ext": BuildAllOrNothing,
        "editable_wheel": EditThroughLinks,
    },
)
