import shutil

import pytest

from ak.cli import COMMANDS

COMPLETE = """
source ../completion
offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); COMPREPLY=(); _shtab_ak; echo "${COMPREPLY[*]}"; }
offer ak test ""
offer ak test optimize --re
offer ak config prefs un
offer ak test optimize --manifest gro
"""


def test_bash_completes_commands_flags_and_files(repo):
    repo.write({"../completion": repo.ak("completion", "bash").out, "groups.json": ""})
    commands, *rest = repo.run("bash", "-c", COMPLETE).out.splitlines()
    assert set(commands.split()) == {name.split()[1] for name in COMMANDS if name.startswith("test ")}
    assert rest == ["--report", "unset", "groups.json"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_get_a_script_that_they_can_parse(repo, shell):
    script = repo.ak("completion", shell, "--json").json["script"]
    assert "fail-fast" in script
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    assert repo.run(shell, "-n", stdin=script).code == 0
