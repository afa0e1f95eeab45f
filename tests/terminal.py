"""A program in a real pseudo-terminal, and what its screen shows."""

import os
import select
import sys
import time

import pexpect
import pyte


class Terminal:
    def __init__(self, *arguments, size=(80, 24), program=(sys.executable, "-m", "wsd_tui"), cwd=None, **variables):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.received = b""
        environment = os.environ | {"TERM": "xterm-256color"} | variables
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self.started = time.perf_counter()
        self.child = pexpect.spawn(
            program[0], [*program[1:], *map(str, arguments)], dimensions=size[::-1], env=environment, cwd=cwd
        )
        self.child.delaybeforesend = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self, seconds, until=None):
        """Take output for so long, or until it holds some bytes. Returns it, and when it was complete."""
        data, end = b"", time.perf_counter() + seconds
        while (
            not (until and until in data) and select.select([self.child], [], [], max(end - time.perf_counter(), 0))[0]
        ):
            try:
                if not (chunk := os.read(self.child.fileno(), 1 << 16)):
                    break
            except OSError:
                break
            data += chunk
        now = time.perf_counter()
        self._stream.feed(data)
        self.received += data
        return data, now

    def sees(self, text, seconds=60):
        end = time.monotonic() + seconds
        while text not in self.text:
            assert time.monotonic() < end, f"no {text!r} in\n{self.text}"
            self.read(0.05)

    def press(self, keys, gap=0.15):
        for key in keys:
            self.child.send(key)
            time.sleep(gap)
        self.read(0.2)

    def finish(self):
        self.press("q")
        while self.child.isalive():
            self.read(0.1)
        return self.child.exitstatus
