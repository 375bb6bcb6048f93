"""The manual's examples run, its documents are valid, and its links lead somewhere."""

import json
import re
import shlex
import shutil
from importlib import import_module

import pytest

from ak.cli import COMMANDS, full_parser
from ak_core.command import Parser, declare
from ak_documents.schemas import decode_any
from checkout import MANIFEST, PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def pattern(output):
    """Times and commit ids vary, and `...` stands for any text."""
    varying = re.sub(r"\d+\.\d\d s|\b[0-9a-f]{7}\b|\.\.\.\n?", "\0", output)
    return ".*?".join(map(re.escape, varying.split("\0")))


def play(repo, page):
    steps = [step.partition("\n") for block in blocks(page, "console") for step in re.split(r"(?m)^\$ ", block)[1:]]
    assert steps
    for command, _, expected in steps:
        shown = repo.shell(f"({command}) 2>&1").out
        assert re.fullmatch(pattern(expected), shown, re.DOTALL), f"$ {command}\n{shown}"


@pytest.fixture
def shop(repo):
    shutil.copytree(PROJECT / "examples/demo", repo.root, dirs_exist_ok=True)
    repo.commit()
    return repo


def test_the_guide_gives_what_it_shows(shop):
    guide = PROJECT / "docs/guide.md"
    assert json.loads(blocks(guide, "json")[0]) == json.loads((shop.root / MANIFEST).read_text())
    play(shop, guide)


def test_the_readme_gives_what_it_shows(shop):
    assert shop.shell("ak test record && sed -i.old 's/round(/int(/' shop/money.py && rm shop/money.py.old").code == 0
    play(shop, PROJECT / "README.md")


def test_the_demo_catches_its_bug(repo):
    result = repo.run("sh", PROJECT / "examples/demo.sh")
    assert result.code == 0, result.err
    assert '"kind": "ak.receipt"' in result.out


def commands_in(text):
    for line in text.replace("\\\n", " ").splitlines():
        for stage in re.split(r"\||&&", re.sub(r"\s#.*|\s>.*|\s{3,}.*", "", line.strip().removeprefix("$ "))):
            if re.match(r"\s*ak[ -]", stage):
                yield shlex.split(stage)


def test_every_command_in_the_manual_and_in_help_is_accepted():
    parsers = {"ak": full_parser()}
    texts = [block for page in PAGES for block in blocks(page, "sh", "console")]
    modules = ["ak.cli", *("ak." + re.sub("[ -]", "_", name) for name in COMMANDS)]
    for launcher in (PROJECT / "bin").glob("ak-*"):
        modules.append(f"{launcher.name.replace('-', '_')}.cli")
        declare(parsers.setdefault(launcher.name, Parser(launcher.name)), modules[-1])
    texts += [import_module(name).__doc__.partition("Examples:")[2] for name in modules]
    commands = [words for text in texts for words in commands_in(text)]
    assert len(commands) > 50
    for program, *arguments in commands:
        assert parsers[program].parse_args(arguments).execute


def test_whole_documents_in_the_manual_are_valid():
    shown = [(page, text) for page in PAGES for text in blocks(page, "json") if '"schema_version"' in text]
    assert len(shown) >= 4
    for page, text in shown:
        assert decode_any(text.encode(), page.name).schema_version == 1


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target
