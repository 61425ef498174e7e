"""The examples in the docstrings of the engine, the protocol and the bots."""

import ast
import doctest
import importlib.util
import pkgutil
from pathlib import Path

import pytest


def source_of(name):
    """Examples are read from the source, because doctest can miss those of compiled code."""
    path = Path(importlib.util.find_spec(name).origin)
    return ast.parse(path.with_name(path.name.partition(".")[0] + ".py").read_bytes())


def globals_of(name):
    """A module's names, with the imported ones that Cython keeps out of its dictionary."""
    names = {}
    for node in source_of(name).body:
        if isinstance(node, ast.ImportFrom):
            origin = vars(importlib.import_module(node.module))
            names |= {a.asname or a.name: origin[a.name] for a in node.names if a.name in origin}
    return names | vars(importlib.import_module(name))


def docstrings(name):
    for node in ast.walk(source_of(name)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            text = ast.get_docstring(node) or ""
            if ">>>" in text:
                yield pytest.param(name, text, id=f"{name}:{getattr(node, 'name', '')}")


def examples():
    for part in ("engine", "protocol", "bots"):
        package = importlib.import_module(f"mexican_train.{part}")
        yield from docstrings(package.__name__)
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            yield from docstrings(module.name)


EXAMPLES = list(examples())


@pytest.mark.parametrize(("name", "text"), EXAMPLES)
def test_example(name, text):
    test = doctest.DocTestParser().get_doctest(text, globals_of(name), name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(test)
    assert result.attempted
    assert not result.failed


def test_the_examples_are_found():
    found = {example.id for example in EXAMPLES}
    assert "mexican_train.engine.tiles:Move" in found
    assert "mexican_train.protocol.formatter:format_message" in found
