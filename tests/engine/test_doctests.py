"""The examples in the docstrings of the engine, the protocol and the bots."""

import ast
import doctest
import importlib.util
import pkgutil
from pathlib import Path

import pytest


def docstrings(name):
    """A module's docstrings that hold examples.

    They are read from its source, because doctest's finder can miss those of compiled code.
    """
    spec = importlib.util.find_spec(name)
    stem = Path(spec.origin).name.partition(".")[0]
    tree = ast.parse(Path(spec.origin).with_name(stem + ".py").read_text(encoding="utf-8"))
    for node in ast.walk(tree):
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
    names = vars(importlib.import_module(name)).copy()
    test = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    result = doctest.DocTestRunner(verbose=False).run(test)
    assert result.attempted
    assert not result.failed


def test_the_examples_are_found():
    found = {example.id for example in EXAMPLES}
    assert "mexican_train.engine.tiles:Move" in found
    assert "mexican_train.protocol.formatter:format_message" in found
