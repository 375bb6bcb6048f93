"""Sees files that native code and other programs open, through Linux's inotify."""

from __future__ import annotations

import os
import struct
import sys

from .notes import OPAQUE, OPENED

_OPEN, _OVERFLOW, _FOLDER = 0x20, 0x4000, 0x40000000
_EVENT = struct.Struct("iIII")
_read = os.read  # Tests replace it with fakes.


class NativeReads:
    def __init__(self, root: str, folders: list[str]) -> None:
        self._folders: dict[int, str] = {}
        self._keys: set[str] = set()
        if sys.platform == "linux":
            import ctypes

            library = ctypes.CDLL(None)
            self._events = library.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
            for folder in folders:
                watch = library.inotify_add_watch(self._events, os.fsencode(os.path.join(root, folder)), _OPEN)
                if watch >= 0:
                    self._folders[watch] = folder

    def take(self, explained: set[str]) -> set[str]:
        """Keys for the files opened since the last call, less Python source and those that Python `explained`."""
        self.drain()
        keys, self._keys = self._keys, set()
        return keys - {OPENED + path for path in explained} if keys else keys

    def drain(self) -> None:
        """The kernel's queue is short, so this is also called as Python opens files."""
        while self._folders:
            try:
                data, at = _read(self._events, 1 << 16), 0
            except OSError:  # No more events.
                break
            while at < len(data):
                watch, kind, _, length = _EVENT.unpack_from(data, at)
                at += _EVENT.size + length
                name = os.fsdecode(data[at - length : at].rstrip(b"\0"))
                if kind & _OVERFLOW:
                    self._keys.add(OPAQUE)
                elif kind & _OPEN and not kind & _FOLDER and not name.endswith(".py"):
                    self._keys.add(OPENED + f"{self._folders[watch]}/{name}".lstrip("/"))
