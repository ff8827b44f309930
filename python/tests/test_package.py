import doctest
import importlib
import pkgutil

import numpy as np
import pytest

import exactops as eo

MODULES = [eo] + [
    importlib.import_module(f"exactops.{module.name}")
    for module in pkgutil.iter_modules(eo.__path__)
    if module.name.startswith("_")
]


def test_the_examples_in_docstrings():
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = [
        doctest.testmod(
            module, extraglobs={"eo": eo, "np": np, "pytest": pytest}, optionflags=flags
        )
        for module in MODULES
    ]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


@pytest.mark.parametrize("name", [name for name in eo.__all__ if name.islower() and name[0] != "_"])
def test_every_function_has_an_example(name):
    assert f"eo.{name}(" in getattr(eo, name).__doc__
