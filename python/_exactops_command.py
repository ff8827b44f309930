"""Starts the command that lies in the package, without the time that importing it would take."""

import os
import signal
import sys


def main() -> None:
    # Python ignores these signals, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    command = os.path.join(os.path.dirname(__file__), "exactops", "exactops")
    os.execv(command, ["exactops", *sys.argv[1:]])
