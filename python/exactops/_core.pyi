import os
from typing import Any

version: str = "0.2.0"

def backends() -> list[str]: ...
def from_dlpack(arg0: object, arg1: str, /) -> Any: ...
def mul(
    arg0: object | None,
    arg1: object | None,
    arg2: object | None,
    arg3: object | None,
    arg4: object | None,
    arg5: object | None,
    /,
) -> object: ...
def inv(
    arg0: object | None, arg1: object | None, arg2: object | None, arg3: object | None, /
) -> object: ...
def atan_grad(
    arg0: object | None,
    arg1: object | None,
    arg2: object | None,
    arg3: object | None,
    arg4: object | None,
    /,
) -> object: ...
def interleaved_mrope(
    arg0: object | None,
    arg1: object | None,
    arg2: object | None,
    arg3: object | None,
    arg4: object | None,
    /,
) -> object: ...
def eye(
    arg0: object | None,
    arg1: object | None,
    arg2: object | None,
    arg3: object | None,
    arg4: object | None,
    arg5: object | None,
    /,
) -> object: ...
def eye_diagonal(
    arg0: object | None, arg1: object | None, arg2: object | None, arg3: object | None, /
) -> object: ...
def generate(arg: dict[str, Any], /) -> tuple[list[Any], list[Any], Any, list[str]]: ...
def check(arg: dict[str, Any], /) -> tuple[str, str, str]: ...
def validate_reference(arg: object, /) -> None: ...
def compare(arg: dict[str, Any], /) -> tuple[str, str, str]: ...
def selftest() -> tuple[str, bool]: ...
def sweep(
    arg0: dict[str, Any], arg1: object, /
) -> tuple[str, str, str, list[tuple[str, str, str]]]: ...
def sweep_cases(arg: dict[str, Any], /) -> list[tuple[str, str, list[str], list[list[int]]]]: ...
def write_case(
    arg0: dict[str, Any], arg1: object, arg2: str, arg3: str | os.PathLike[str], /
) -> None: ...
def write_suite(arg: dict[str, Any], /) -> tuple[list[str], list[str]]: ...
