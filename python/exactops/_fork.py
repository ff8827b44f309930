"""Forks the process in which an isolated kernel runs, and repairs what a fork breaks in Python."""

import contextlib
import gc
import io
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from typing import Any

_BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)

# The attributes in which a ThreadPoolExecutor keeps its workers and their work.
_WORKER_STATE = ("_threads", "_idle_semaphore", "_work_queue", "_shutdown_lock")


def is_device_lost_in_fork(error: BaseException) -> bool:
    """True for PyTorch's error that CUDA, or another device, was opened before the fork."""
    return isinstance(error, RuntimeError) and "in forked subprocess" in str(error)


def device_lost_in_fork(detail: str) -> str:
    """The message for a kernel whose device was opened before the fork."""
    return (
        "isolate and timeout cannot work, since a forked child cannot use a device that its parent "
        f"has opened ({detail}). Even torch.cuda.is_available() opens it, unless "
        "PYTORCH_NVML_BASED_CUDA_CHECK=1 is set. Run this sweep before anything opens the device, "
        "or without isolate and timeout"
    )


def _instances_of(*classes: type) -> list[Any]:
    # isinstance would run the code of proxy objects, which may warn or raise.
    return [each for each in gc.get_objects() if issubclass(type(each), classes)]


def _forget_workers(pool: ThreadPoolExecutor) -> None:
    """Makes the pool start new workers, where it would wait for those of the parent."""
    fresh = vars(ThreadPoolExecutor())
    vars(pool).update({name: fresh[name] for name in _WORKER_STATE if name in fresh})


class Forker:
    """Starts the children of one sweep."""

    def __init__(self) -> None:
        self.is_child = False
        self._has_searched = False
        self._files: list[Any] = []
        self._pools: list[ThreadPoolExecutor] = []
        self._files_of_child: list[Any] = []
        self._has_opened_file = False

    def fork(self) -> int:
        """Returns as `os.fork` does."""
        # A search of all objects is slow, and a sweep may fork hundreds of times.
        if not self._has_searched:
            found = _instances_of(*_BUFFERED_FILES, ThreadPoolExecutor)
            self._files = [each for each in found if isinstance(each, _BUFFERED_FILES)]
            self._pools = [each for each in found if isinstance(each, ThreadPoolExecutor)]
            self._has_searched = True
        self.flush_files()
        with warnings.catch_warnings():
            # Python warns if the process has threads, as one with NumPy nearly always has.
            warnings.simplefilter("ignore")
            child = os.fork()
        if child == 0:
            self._prepare_child()
        return child

    def flush_files(self) -> None:
        """Writes buffered output. A fork would double it, and the end of a child would lose it."""
        if self._has_opened_file:
            self._has_opened_file = False
            self._files_of_child = _instances_of(*_BUFFERED_FILES)
        for file in (sys.stdout, sys.stderr, *self._files, *self._files_of_child):
            with contextlib.suppress(AttributeError, OSError, ValueError):
                if file in (sys.stdout, sys.stderr) or file.writable():
                    file.flush()

    def _prepare_child(self) -> None:
        self.is_child = True
        # The child must not finalise its parent's garbage, and now searches only its own objects.
        gc.freeze()
        sys.addaudithook(self._notice_opened_file)
        if isinstance(sys.stdout, io.TextIOWrapper):
            # What a kernel prints just before it crashes or hangs is what its author needs most.
            with contextlib.suppress(OSError, ValueError):
                sys.stdout.reconfigure(line_buffering=True)
        for pool in self._pools:
            _forget_workers(pool)
        if "torch" in sys.modules:
            # PyTorch's pool of threads does not survive a fork.
            sys.modules["torch"].set_num_threads(1)

    def _notice_opened_file(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._has_opened_file = True
