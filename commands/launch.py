"""`--device 0,1` without torchrun: one process for each device, as torchrun would start them."""

import importlib
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..engine.distributed import RENDEZVOUS
from ..utils.errors import InputError
from ..utils.files import PACKAGE_ROOT, write_atomic
from ..utils.interrupts import deferred_interrupt
from ..utils.memory import keep_freed_memory
from ..utils.threads import usable_cores

_POLL_SECONDS = 0.1


def run_on_each(processes: int, verb: str, options: object) -> Any:
    """Returns the first process's result, or raises the first error."""
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running, deferred_interrupt() as interrupted:
        folder = Path(scratch)
        (folder / "job").write_bytes(pickle.dumps((verb, options)))
        workers = [running.enter_context(_start(rank, processes, folder)) for rank in range(processes)]
        for worker in workers:
            running.callback(worker.kill)
        _wait(workers, interrupted)
        outcomes = [pickle.loads(path.read_bytes()) for path in sorted(folder.glob("outcome*"))]
        if errors := [each for each in outcomes if isinstance(each, BaseException)]:
            # When one process ends, the others fail for want of it.
            raise min(errors, key=lambda error: isinstance(error, RuntimeError))
        if any(worker.poll() != 0 for worker in workers):
            raise InputError(f"one of the {processes} processes was killed, perhaps for want of memory")
        return outcomes[0]


def _start(rank: int, processes: int, folder: Path) -> "subprocess.Popen[bytes]":
    numbers = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": processes, "LOCAL_WORLD_SIZE": processes}
    settings = {"OMP_NUM_THREADS": str(max(1, usable_cores() // processes)), **os.environ}
    settings |= {RENDEZVOUS: (folder / "rendezvous").as_uri()} | {key: str(value) for key, value in numbers.items()}
    home = PACKAGE_ROOT if (PACKAGE_ROOT / "yolov5_ke.py").is_file() else PACKAGE_ROOT.parent
    code = "import sys; sys.path.insert(0, sys.argv[1]); from yolov5_ke.commands.launch import work; work(sys.argv[2])"
    return subprocess.Popen([sys.executable, "-P", "-c", code, home, folder], env=settings, start_new_session=True)


def _wait(workers: "list[subprocess.Popen[bytes]]", interrupted: Callable[[], bool]) -> None:
    """Until all have ended, or one has failed and the others would wait for it for ever."""
    was_passed_on = False
    while not any(codes := [worker.poll() for worker in workers]) and None in codes:
        if interrupted() and not was_passed_on and sys.platform != "win32":  # there, all get the console's Ctrl-C
            was_passed_on = True
            for worker in workers:
                worker.send_signal(signal.SIGINT)
        time.sleep(_POLL_SECONDS)


def work(folder: str) -> None:
    """One process's part."""
    keep_freed_memory()
    verb, options = pickle.loads(Path(folder, "job").read_bytes())
    try:
        outcome = importlib.import_module(f"yolov5_ke.commands.{verb}").run(options)
    except (InputError, OSError, KeyboardInterrupt) as error:
        outcome = error
    except Exception:
        outcome = RuntimeError(traceback.format_exc())
    write_atomic(Path(folder, f"outcome{int(os.environ['RANK']):04}"), pickle.dumps(outcome))
    if isinstance(outcome, Exception):
        sys.stdout.flush()
        os._exit(1)  # shutting down in order would wait for the others
