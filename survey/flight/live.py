"""A webcam or a network stream. It doesn't wait for the detector, so frames beyond its pace are dropped."""

import itertools
import os
import queue
import threading
import time
from collections.abc import Iterator

import cv2

from ...utils.errors import InputError
from .video import FRAMES_A_SECOND, Frame

_TIMEOUT_MS = 10_000


class LiveSource:
    def __init__(self, address: str, shown: str) -> None:
        """`shown` names it in messages, since an address may hold a password."""
        os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        limits = [cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _TIMEOUT_MS, cv2.CAP_PROP_READ_TIMEOUT_MSEC, _TIMEOUT_MS]
        self._camera = (
            cv2.VideoCapture(int(address)) if address.isdecimal() else cv2.VideoCapture(address, cv2.CAP_FFMPEG, limits)
        )
        if not self._camera.isOpened():
            raise InputError(f"{shown} can't be opened")

    def frames(self, stride: int | None) -> Iterator[Frame]:
        rate = self._camera.get(cv2.CAP_PROP_FPS)
        rate = rate if 0 < rate < 500 else 30
        every = stride or max(1, round(rate / FRAMES_A_SECOND))
        waiting: queue.Queue[Frame | None] = queue.Queue()
        is_over, began = threading.Event(), time.monotonic()

        def listen() -> None:
            try:
                for number in itertools.count(1):
                    if is_over.is_set() or not self._camera.grab():
                        break
                    if (number - 1) % every == 0 and waiting.qsize() < 2 and (taken := self._camera.retrieve())[0]:
                        image = cv2.cvtColor(taken[1], cv2.COLOR_BGR2RGB)
                        waiting.put(Frame(number, round(time.monotonic() - began, 3), image, rate / every))
            finally:
                self._camera.release()
                waiting.put(None)

        listener = threading.Thread(target=listen, daemon=True)
        listener.start()
        try:
            yield from iter(waiting.get, None)
        finally:
            is_over.set()
            listener.join()
