"""Why a test must run, or why all of them must."""

from typing import NamedTuple


class Whole(Exception):
    """Why no test of the group can be ruled out."""


class Cause(NamedTuple):
    """What changed, and how many steps lie between it and what is being tainted."""

    what: str
    steps: int = 0
    removal: bool = False

    def further(self) -> "Cause":
        return Cause(self.what, self.steps + 1, self.removal)

    def phrase(self, verb: str, name: str) -> str:
        if self.what == name or self.what.startswith(f"{name} ("):
            return f"{verb} {self.what}, which changed"
        return f"{verb} {name}, which depends on {self.what}, which changed"
