"""Which groups a fault breaks, learned by running every group in a copy."""

from collections.abc import Mapping
from typing import Literal

from msgspec.structs import replace

from ak_bench.corpus.arms import run_arm
from ak_bench.corpus.fixture import Fixture
from ak_bench.corpus.sources import Sources
from ak_bench.corpus.workspace import open_workspace
from ak_compare.corpus.validity import arm_problems
from ak_core.console import Show
from ak_core.terminal import some
from ak_documents.corpus import Case
from ak_documents.errors import AkError
from ak_documents.trials import Arm

# A group hangs if it takes this many times as long as it did without a fault, and this many seconds more.
PATIENCE_FACTOR, PATIENCE_SECONDS = 4, 3
Drop = Literal["harmless", "hanging", "flaky", "abnormal"]
_COPY = (
    "The copy has the head commit, your ignored dependencies and a fresh HOME.\n"
    "If the group passes in the checkout, commit what the copy lacks, or use --setup or --pass-env."
)


class Oracle:
    """Runs the case without a fault first, and raises AkError unless every group passes."""

    def __init__(self, sound: Case, sources: Sources, inherited: Mapping[str, str], verbose: bool) -> None:
        self._sources, self._inherited, self._verbose = sources, inherited, verbose
        arm = self._run(sound, "failures")
        if arm.problems:
            problem = arm.problems[0]
            raise AkError(f"in a copy without any fault, {problem.message}", problem.hint, "tests-failing")
        if failing := [f"{group.id} ({group.detail})" for group in arm.groups if not group.ok]:
            raise AkError(f"in a copy without any fault, a group fails: {some(failing)}", _COPY, "tests-failing")
        limits = {each.id: round(each.duration_seconds * PATIENCE_FACTOR + PATIENCE_SECONDS, 1) for each in arm.groups}
        groups = [
            replace(group, timeout_seconds=min(group.timeout_seconds, limits[group.id]))
            for group in sound.manifest.groups
        ]
        self._impatient = replace(sound, manifest=replace(sound.manifest, groups=groups))

    def failures(self, changes: dict[str, str | None]) -> dict[str, int] | Drop:
        """The exit code of each group that fails, if two runs agree on them; else why the fault makes no case."""
        first = self._try(changes)
        return first if isinstance(first, str) or self._try(changes) == first else "flaky"

    def _try(self, changes: dict[str, str | None]) -> dict[str, int] | Drop:
        arm = self._run(replace(self._impatient, changes=changes))
        failed = {group.id: group.exit_code or 0 for group in arm.groups if not group.ok}
        codes = {problem.code for problem in arm_problems(arm, failed)}
        if "timeout" in codes:
            return "hanging"
        if codes or any(code > 125 for code in failed.values()):
            return "abnormal"
        return dict(sorted(failed.items())) or "harmless"

    def _run(self, case: Case, show: Show = "nothing") -> Arm:
        with open_workspace(Fixture(case, self._sources), self._inherited) as workspace:
            return run_arm("baseline", workspace, self._verbose, show=show)
