"""What a fork does to a kernel's threads, subprocesses and files, and limits on memory."""

import ctypes.util
import os
import queue
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.pool import ThreadPool

import numpy as np
import pytest
from support import output_of, python

import exactops as eo

ONE = {"ids": ["inv.float32.5.contiguous.hard0"]}
TWO = {"ids": ["inv.float32.5.contiguous.hard0", "inv.float32.6.contiguous.hard0"]}

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")
shows_system_calls = pytest.mark.skipif(
    not os.path.exists("/proc/self/syscall"), reason="this system does not show what threads do"
)


@pytest.mark.parametrize("workers", [1, 4])
def test_an_executor_that_has_started_its_threads_works_in_the_child(workers):
    with ThreadPoolExecutor(workers) as pool:

        def kernel(x, out):
            pool.submit(np.reciprocal, x, out=out).result()

        list(pool.map(time.sleep, [0.01] * workers))
        eo.assert_conforms("inv", kernel, timeout=20, **TWO)
        assert pool.submit(abs, -1).result() == 1


@shows_system_calls
@pytest.mark.parametrize("options", [{"isolate": True}, {"timeout": 1}])
def test_a_wait_for_another_thread_of_the_parent_is_our_error(options):
    with ThreadPool(2) as pool, pytest.raises(eo.Error, match="started before the sweep"):
        eo.sweep("inv", lambda x, out: pool.apply(np.reciprocal, (x,)), **ONE, **options)


def spin():
    while True:
        pass


def deadlock():
    queue.SimpleQueue().get()


@pytest.mark.parametrize("hang", [spin, lambda: time.sleep(3600), deadlock])
def test_a_hang_is_a_timeout_though_the_parent_has_idle_threads(hang):
    if hang is deadlock and sys.version_info >= (3, 13):
        pytest.skip("this Python's locks do not show whom a deadlocked child waits for")
    never = threading.Event()
    idle = threading.Thread(target=never.wait)
    idle.start()
    try:
        with ThreadPoolExecutor(1) as pool:
            pool.submit(abs, 1).result()
            report = eo.sweep("inv", lambda x, out: hang(), timeout=0.7, **ONE)
    finally:
        never.set()
    assert report.causes == ["timeout"]


@pytest.mark.skipif(
    sys.platform != "linux" or not ctypes.util.find_library("gomp"), reason="there is no libgomp"
)
def test_a_kernel_with_its_own_copy_of_libgomp_works_in_the_child(tmp_path):
    source = f"""
        import ctypes, shutil, numpy as np, exactops as eo
        ctypes.CDLL("libgomp.so.1")
        path = next(line.split()[-1] for line in open("/proc/self/maps") if "omp.so" in line)
        gomp = ctypes.CDLL(shutil.copy(path, "{tmp_path}/libgomp-copy.so"))
        def kernel(x, out):
            gomp.GOMP_parallel(ctypes.CDLL(None).getpid, None, 2, 0)
            np.reciprocal(x, out=out)
        print(eo.sweep("inv", kernel, **{ONE}).passed, eo.sweep("inv", kernel, timeout=20, **{ONE}).passed)
    """
    assert output_of(source) == "True True"


@linux_only
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_subprocess_of_the_kernel_ends_with_the_sweep(ending):
    source = f"""
        import os, signal, subprocess, exactops as eo
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        def kernel(x, out):
            helper = subprocess.Popen(["sh", "-c", "sleep 20; echo survived"])
            os.kill(os.getppid(), {int(ending)})
            helper.wait()
        eo.sweep("inv", kernel, isolate=True, **{ONE})
    """
    # The output is read until every process that holds the pipe has ended.
    result = python(source)
    assert (result.returncode, result.stdout) == (-ending, "")


def test_buffered_output_is_written_once(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    source = f"""
        import functools, numpy as np, exactops as eo
        early = open("{tmp_path}/early", "w")
        late = functools.cache(lambda: open("{tmp_path}/late", "w"))
        def kernel(x, out):
            for file in (None, early, late()):
                print(x.size, file=file)
            if x.size == 5:
                early.flush()
            np.reciprocal(x, out=out)
        print("before")
        print("before", file=early)
        assert eo.sweep("inv", kernel, isolate=True, **{TWO})
        early.close()
    """
    assert output_of(source).split() == ["before", "5", "6"]
    assert (tmp_path / "early").read_text().split() == ["before", "5", "6"]
    assert (tmp_path / "late").read_text().split() == ["5", "6"]


@pytest.mark.parametrize(
    "ending", ["print('last words'); os.abort()", "print('last words', end=''); sys.exit(3)"]
)
def test_what_a_kernel_prints_before_its_process_ends_is_kept(ending, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    source = f"""
        import os, sys, exactops as eo
        def kernel(x, out):
            {ending}
        assert eo.sweep("inv", kernel, isolate=True, **{ONE}).causes == ["crash"]
    """
    assert output_of(source).startswith("last words")


def test_a_device_that_was_opened_before_the_fork_is_our_error():
    def kernel(x, out):
        raise RuntimeError("Cannot re-initialize CUDA in forked subprocess.")

    with pytest.raises(eo.Error, match="PYTORCH_NVML_BASED_CUDA_CHECK=1"):
        eo.sweep("inv", kernel, isolate=True, **ONE)


@linux_only
@pytest.mark.parametrize("isolate", [False, True])
def test_far_rows_under_a_limit_on_memory_are_refused_with_the_remedy(isolate):
    source = f"""
        import resource, numpy as np, exactops as eo
        pages = int(open("/proc/self/statm").read().split()[0])
        limit = pages * resource.getpagesize() + (2 << 30)
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        try:
            eo.sweep("inv", np.reciprocal, dtypes="float32", layouts="far", isolate={isolate})
        except eo.Error as error:
            print(error)
    """
    assert "(ulimit -v), lower max_elements, or leave out the layout far" in output_of(source)
