"""Imports, threads, signals and forks."""

import sys
import threading

import numpy as np
import pytest
from support import output_of

import exactops as eo


def test_no_framework_is_imported():
    source = """
        import sys, numpy as np, exactops as eo
        eo.assert_matches("inv", np.float32(2), eo.inv(np.float32(2)))
        print(sorted({"torch", "jax"} & set(sys.modules)))
    """
    assert output_of(source) == "[]"


@pytest.mark.parametrize(
    "work", [lambda x: eo.inv(x, backend="scalar"), lambda x: eo.check("inv", [x], x)]
)
def test_other_threads_run_during_work(work):
    x = np.ones(1 << 22, np.float32)
    started, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: started.wait() and ran.append(True))
    interval = sys.getswitchinterval()
    # The other thread now gets the GIL only if this one gives it up.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        started.set()
        for _ in range(50):
            if not ran:
                work(x)
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.parametrize(
    "call",
    [
        # It would take hours.
        "eo.compare(*[np.broadcast_to(np.float32(1), (1 << 45,))] * 2)",
        "eo.mul(np.broadcast_to(np.float16(1), out.shape), np.float16(1), out=out, backend='scalar')",
    ],
)
def test_ctrl_c_stops_a_long_call(call):
    source = f"""
        import os, signal, threading, numpy as np, exactops as eo
        signal.signal(signal.SIGINT, signal.default_int_handler)
        out = np.zeros(1 << 31, np.float16)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped before the end:", out[-1] == 0)
    """
    assert output_of(source) == "stopped before the end: True"


def test_a_forked_worker_of_a_process_that_used_threads():
    source = """
        import multiprocessing, numpy as np, exactops as eo
        x = np.full(1 << 22, 4, np.float32)
        def work():
            eo.assert_matches("inv", [x], eo.inv(x, threads=2), threads=2)
        work()
        child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
        child.start()
        child.join(100)
        print(child.exitcode)
    """
    assert output_of(source) == "0"
