"""Keeping other makers' libraries quiet: no reports of their use, and no pages of output when a conversion fails."""

import contextlib
import importlib
import io
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from typing import Any

from ...utils.errors import InputError


class ConversionError(InputError):
    """A network that a format can't express. Its message is one line."""


def import_quietly(name: str) -> Any:
    """OpenVINO, NNCF and ONNX Runtime each report their use to their makers unless they are stopped first."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    # Intel's libraries fall back to a stub when this import fails.
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    try:
        module = importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"this needs a package that is not installed: pip install {error.name}") from None
    if name == "onnxruntime":
        module.disable_telemetry_events()
    return module


@contextlib.contextmanager
def converting() -> Iterator[None]:
    """Hides what a converter prints, and turns its failure into a `ConversionError` that names the first cause."""
    try:
        with _silenced():
            yield
    except InputError:
        raise
    except Exception as error:  # converters' errors share no base class
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        if isinstance(cause, ModuleNotFoundError):
            raise ConversionError(f"this needs a package that is not installed: pip install {cause.name}") from None
        first_line = next(filter(None, str(cause).splitlines()), type(cause).__name__)
        raise ConversionError(re.split(r"(?<=[\w>)'])\. (?=[A-Z])", first_line)[0][:300]) from None


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
        nowhere = stack.enter_context(open(os.devnull, "wb"))
        for descriptor in (1, 2):  # torch prints whole graphs from C++
            with contextlib.suppress(OSError):  # a program with no console
                saved = os.dup(descriptor)
                stack.callback(os.close, saved)
                stack.callback(os.dup2, saved, descriptor)
                os.dup2(nowhere.fileno(), descriptor)
        stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
        stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        yield
