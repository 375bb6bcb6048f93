"""The plan as it grows. Groups can be added and doubts raised; nothing can be taken away."""

from collections.abc import Iterable

from ak_documents.base import Problem, Reason
from ak_manifest.project import Project

# Groups run in order of rank, likeliest to fail first. A dependent's rank grows with its distance from the change.
SAFETY, OWNER, DEPENDENT, PRECAUTION = 0, 1, 2, 1_000_000
# After these, even the manifest's word on which groups matter is in doubt.
_SELECT_EVERY_GROUP = ("config-changed", "history-unavailable")


class Selection:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.reasons: dict[str, list[Reason]] = {}
        self.fallbacks: list[Problem] = []
        self.whole: set[str] = set()  # Selected for a reason that no recording can answer.
        self.via: dict[str, str] = {}
        self.scores: dict[str, float] = {}
        self._ranks: dict[str, int] = {}

    def add(self, name: str, reason: Reason, rank: int, whole: bool = False) -> None:
        self.reasons.setdefault(name, []).append(reason)
        self._ranks[name] = min(rank, self._ranks.get(name, rank))
        if whole:
            self.whole.add(name)

    def broaden(self, problem: Problem) -> None:
        if problem in self.fallbacks:
            return
        self.fallbacks.append(problem)
        names: Iterable[str] = self.project.groups if problem.code in _SELECT_EVERY_GROUP else self.project.full_suite
        reason = Reason("broadened", f"broadened: {problem.code}")
        for name in names:
            if reason not in self.reasons.get(name, []):
                self.add(name, reason, PRECAUTION, whole=True)

    def in_run_order(self) -> list[str]:
        groups = self.project.groups
        selected = (name for name in groups if name in self.reasons)
        return sorted(
            selected, key=lambda name: (not groups[name].critical, -self.scores.get(name, -1), self._ranks[name])
        )
