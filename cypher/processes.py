"""Processes that outlive the command that starts them."""

import subprocess
import sys
from collections.abc import Sequence
from typing import Any


def start_detached(command: Sequence[str], **popen_arguments: Any) -> subprocess.Popen[bytes]:
    """Start a process that survives Ctrl-C and the closing of the terminal. By default it has no standard input."""
    options: dict[str, Any] = {"stdin": subprocess.DEVNULL}
    if sys.platform == "win32":
        # Windows ignores `start_new_session`. These flags give the process a hidden console. With DETACHED_PROCESS
        # it would have no console, and each program that it starts would open a window.
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    else:
        options["start_new_session"] = True
    return subprocess.Popen(command, **options | popen_arguments)
