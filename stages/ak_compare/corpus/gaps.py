"""Why a planned run passed over a failure, and the edit to the manifest that would find it."""

import json

from ak_core.terminal import some
from ak_documents.trials import Arm, ChangedPath, Gap


def gap_of(name: str, arm: Arm, changes: list[ChangedPath]) -> Gap:
    if skipped := next((entry for entry in arm.skipped if entry.id == name), None):
        reason = "skipped: " + "; ".join(each.message for each in skipped.reasons)
        return _missing_claim(name, reason, changes)
    tally = next((each.tests for each in arm.attempts if each.group == name and not each.broadening), None)
    if tally and tally.skipped:
        reason = f"narrowed to {tally.run:,} of {tally.run + tally.skipped:,} tests, which passed"
        return Gap(name, reason, f'The recording did not see the dependency: remove "narrow" from {_quoted(name)}.')
    remedy = "It is flaky, or it fails only after another group has run: make it independent."
    return Gap(name, "selected, and passed though it failed in the baseline", remedy)


def _missing_claim(name: str, reason: str, changes: list[ChangedPath]) -> Gap:
    """With several changed paths, nothing tells which of them broke the group."""
    remedies = []
    owners = list(dict.fromkeys(owner for change in changes for owner in change.owners))
    if owners:
        choice = ("one of " if len(owners) > 1 else "") + some([*map(_quoted, owners)], 5)
        remedies.append(f'add {choice} to the "depends_on" of {_quoted(name)}')
    if tests := [_quoted(change.path) for change in changes if change.testers and not change.owners]:
        remedies.append(f'add {some(tests)} to the "test_paths" of {_quoted(name)}')
    if rest := [_quoted(change.path) for change in changes if not change.owners and not change.testers]:
        remedies.append(f'add {some(rest)} to the "owned_paths" of {_quoted(name)}, which wins over the allowlist')
    remedy = ", or ".join(remedies) or "the case changes nothing, so the group fails on the base too"
    return Gap(name, reason, f"{remedy[0].upper()}{remedy[1:]}.", owners)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
