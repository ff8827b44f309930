"""Keeps `torch.compile` from running a kernel's Python source in place of its compiled code."""

import contextlib
import sys
from collections.abc import Iterator

_NO_LIMIT = 2**30

# By default PyTorch compiles a function for 8 kinds of input, and runs it eagerly on the others.
# Versions before 2.7 say cache_size for recompile, and each lacks some of these.
_SETTINGS = {
    "recompile_limit": _NO_LIMIT,
    "accumulated_recompile_limit": _NO_LIMIT,
    "cache_size_limit": _NO_LIMIT,
    "accumulated_cache_size_limit": _NO_LIMIT,
    "fail_on_recompile_limit_hit": True,
    "suppress_errors": False,
}


@contextlib.contextmanager
def always_compiling() -> Iterator[None]:
    """A context in which each call of a compiled function runs compiled code, or raises."""
    dynamo = sys.modules.get("torch._dynamo")
    if dynamo is None:
        yield
        return
    # A function that reached the limit before the sweep stays eager until its cache is cleared.
    failures = dynamo.utils.counters["unimplemented"]
    for message in [message for message in failures if "limit" in message]:
        del failures[message]
        dynamo.reset()
    known = {name: value for name, value in _SETTINGS.items() if hasattr(dynamo.config, name)}
    from unittest import mock  # It is slow to import, and PyTorch has imported it by now.

    # torch.compile(f, recompile_limit=N) overrides the settings, so the check itself is replaced.
    with (
        dynamo.config.patch(known),
        mock.patch.object(
            dynamo.convert_frame, "exceeds_recompile_limit", lambda *_: (False, ""), create=True
        ),
    ):
        yield
