"""The `git` program: revision names, merge bases and the working tree. Objects are read in `objects`."""

import os
import subprocess
from functools import cache
from pathlib import Path

from ak_documents.errors import AkError

# A hook sets these for the command that called it. We ask about the checkout that holds the current folder.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_READ_ONLY = {
    "GIT_OPTIONAL_LOCKS": "0",  # Status must not refresh the index.
    "GIT_ALLOW_PROTOCOL": "none",  # A partial clone must not fetch what it lacks.
    "GIT_NO_REPLACE_OBJECTS": "1",  # dulwich reads the real objects, so Git must too.
    "LC_ALL": "C",
}
# Settings that would let Git overlook an edit, or pick silently between a branch and a tag of one name.
_SETTINGS = ("core.fsmonitor=false", "core.trustctime=true", "core.checkStat=default", "core.warnAmbiguousRefs=true")


class Git:
    """A Git command that runs while the caller does something else."""

    def __init__(self, folder: Path, *arguments: str) -> None:
        self._name = arguments[0]
        environment = {key: value for key, value in os.environ.items() if key not in _HOOK_VARIABLES} | _READ_ONLY
        try:
            self._process = subprocess.Popen(
                ["git", "-C", folder, *(word for each in _SETTINGS for word in ("-c", each)), *arguments],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except FileNotFoundError as error:
            raise AkError("git is not installed", "Install Git and put it on PATH.", "git-error") from error

    def output(self, stdin: bytes = b"") -> bytes:
        stdout, stderr = self._process.communicate(stdin)
        if self._process.returncode:
            said = stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise AkError(f"git {self._name} failed: {said}", "Check the repository with `git status`.", "git-error")
        return stdout

    def answer(self) -> str | None:
        """The output as text, or None if Git said no."""
        stdout, stderr = self._process.communicate()
        if self._name == "rev-parse" and b"is ambiguous" in stderr:
            said = stderr.decode(errors="replace").splitlines()[0].partition(": ")[2]
            raise AkError(said, "Give the full name, such as refs/remotes/origin/main.", "unknown-revision")
        return None if self._process.returncode else os.fsdecode(stdout).removesuffix("\n")


def find_root(folder: Path = Path()) -> Path:
    """The top of the checkout that holds `folder`."""
    try:
        return Path(os.fsdecode(Git(folder, "rev-parse", "--show-toplevel").output()[:-1]))
    except AkError as error:
        if "not a git repository" not in error.message:
            raise
        raise AkError("not inside a Git repository", "Run ak in a checkout.", "not-a-repository") from error


def start_resolving(root: Path, revision: str) -> Git:
    """Its `answer()` is the commit that a revision names."""
    # `:/text` takes the rest of the word as its text, and always names a commit.
    commit = revision if revision.startswith(":/") else f"{revision}^{{commit}}"
    return Git(root, "rev-parse", "--verify", "--end-of-options", commit)


def unknown_revision(root: Path, flag: str, revision: str) -> AkError:
    """The error for a name that is no commit, with the name that was probably meant."""
    from ak_documents.errors import nearest

    names = (Git(root, "for-each-ref", "--format=%(refname:short)").answer() or "").split()
    remote = [name for name in names if name.endswith(f"/{revision}")]
    fetch = f"Name a branch, tag or commit. If it is not fetched yet: git fetch origin {revision}"
    hint = f'Did you mean "{remote[0]}"?' if remote else nearest(revision, names, fetch)
    return AkError(f'{flag} "{revision}" does not name a commit', hint, "unknown-revision")


def child_environment(environment: dict[str, str] | None = None) -> dict[str, str]:
    """The environment (ours by default) without what would aim a child's `git` at this repository."""
    variables = dict(os.environ if environment is None else environment)
    if any(name.startswith("GIT_") for name in variables):
        for name in _local_variables():
            variables.pop(name, None)
    return variables


@cache
def _local_variables() -> list[str]:
    return Git(Path("/"), "rev-parse", "--local-env-vars").output().decode().split()
