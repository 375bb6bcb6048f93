"""ak-diff lists what Git lists, on random histories and working trees."""

import os
import random
import shutil

import pytest

from ak_core.source import raw_path
from ak_core.worktree import Worktree
from ak_diff.query import ChangesQuery
from ak_documents.errors import AkError

NAMES = ["a", "b", "a b", "é", "-x", "n\nl", os.fsdecode(b"\xff")]


def scramble(repo, dice):
    for _ in range(dice.randint(1, 5)):
        parts = dice.choices(NAMES, k=dice.randint(1, 3))
        for depth in range(1, len(parts)):
            folder = repo.root.joinpath(*parts[:depth])
            if folder.is_symlink() or folder.is_file():
                folder.unlink()
            folder.mkdir(exist_ok=True)
        path = repo.root.joinpath(*parts)
        action = dice.choice(["write", "write", "delete", "link", "executable"])
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if action == "link":
            path.symlink_to(dice.choice(NAMES))
        elif action != "delete":
            path.write_text(dice.choice("123"))
            path.chmod(0o755 if action == "executable" else 0o644)


@pytest.mark.parametrize("seed", range(20))
def test_the_changes_are_gits(repo, seed):
    dice = random.Random(seed)
    repo.commit()
    for step in range(5):
        if step == 2:
            repo.git("checkout", "-qb", "topic", dice.choice(["HEAD", "HEAD~1"]))
        scramble(repo, dice)
        repo.commit()
    if seed % 2:
        repo.git("gc", "-q")
    scramble(repo, dice)
    repo.git("add", "-A")
    scramble(repo, dice)

    diff = ["diff", "--name-only", "--no-renames", "-z"]
    listings = [[*diff, "main...HEAD"], [*diff, "--cached"], diff, ["ls-files", "-z", "--others", "--exclude-standard"]]
    expected = {os.fsencode(name) for listing in listings for name in repo.git(*listing).split("\0") if name}
    assert [raw_path(change) for change in ChangesQuery(repo.root, "main").result().changes] == sorted(expected)


def test_a_status_record_that_is_mangled_is_refused_not_dropped(tmp_path):
    record = b"1 .M N... 100644 100644 100644 aa bb some path"
    dice = random.Random(0)
    for _ in range(500):
        cut = dice.randrange(len(record))
        mangled = record[:cut] + dice.choice([b"", b" ", b"\xff", b"\0"]) + record[cut + dice.randint(0, 20) :]
        try:
            tree = Worktree(tmp_path, mangled + b"\0", b"")
        except AkError:
            continue
        assert len(tree.modified) == 1
