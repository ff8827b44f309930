"""Imports, threads, signals and forks."""

import sys
import threading

import numpy as np
import pytest
from support import output_of, python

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


@pytest.mark.parametrize(
    "call",
    [
        "eo.inv(x)",
        "eo.check('inv', [x], x)",
        "eo.selftest()",
        # These are within Python code that the module called, and the last is between two kernels.
        "eo.inv(SlowProducer())",
        "eo.sweep('inv', lambda x, out: time.sleep(0.01))",
        "eo.sweep('inv', np.reciprocal, dtypes='float32', shapes=[(1 << 20,)])",
    ],
)
def test_python_exits_while_a_daemon_thread_is_in_the_module(call):
    source = f"""
        import sys, threading, time, numpy as np, exactops as eo
        x = np.ones(1 << 20, np.float32)
        class SlowProducer:
            def __dlpack__(self):
                return x[:1].__dlpack__()
            def __dlpack_device__(self):
                time.sleep(0.01)
                return (1, 0)
        def work():
            while True:
                {call}
        threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)

        # It keeps Python exiting for long enough that the thread asks for the GIL.
        class SlowToGo:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        sys.modules["slow_to_go"] = SlowToGo()
    """
    result = python(source)
    assert (result.returncode, result.stderr) == (0, "")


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
