"""`weir completions`, by pressing Tab in each real shell."""

import os
import pty
import re
import select
import subprocess

import pytest

from support.program import REPOSITORY
from support.timing import PATIENCE_SECONDS

IN_SHELLS = (
    REPOSITORY / "tools/in_environment.sh",
    REPOSITORY / "tests/e2e/install/environment.yml",
)
# What is typed, and the line after one Tab.
CASES = {
    "weir val": "weir validate",
    "weir --output json pre": "weir --output json preview",
    "weir --output j": "weir --output json",
    "weir generate fl": "weir generate flink",
    "weir docs odcs --contract-i": "weir docs odcs --contract-id",
    "weir run con": "weir run contract.yaml",
    "weir run contract.yaml --until": "weir run contract.yaml --until-end",
    "weir run contract.yaml --bad-data d": "weir run contract.yaml --bad-data drop",
    "weir run contract.yaml --bad-data=f": "weir run contract.yaml --bad-data=fail",
    "weir run contract.yaml --warehouse la": "weir run contract.yaml --warehouse lake/",
    "weir run contract.yaml --input las": "weir run contract.yaml --input last.jsonl",
    "weir show contract.yaml --format c": "weir show contract.yaml --format csv",
    "weir completions z": "weir completions zsh",
    # Nothing fits: a flag of another command, and a file where a number belongs.
    "weir run contract.yaml --remove-or": "weir run contract.yaml --remove-or",
    "weir run contract.yaml --threads con": "weir run contract.yaml --threads con",
}
STARTS = {
    "bash": (["bash", "--norc", "-i"], "source ./script"),
    "zsh": (["zsh", "-f", "-i"], "bindkey -e; autoload compinit; compinit -u -D; source ./script"),
    "zsh-fpath": (
        ["zsh", "-f", "-i"],
        "bindkey -e; cp script _weir; fpath+=($PWD); autoload compinit; compinit -u -D",
    ),
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lake").mkdir()
    for name in ("contract.yaml", "last.jsonl"):
        (tmp_path / name).touch()
    return tmp_path


def type_into(command, lines, folder):
    """Types each line once the one before has run."""
    master, terminal = pty.openpty()
    environment = os.environ | {"TERM": "dumb", "HISTFILE": os.devnull, "INPUTRC": os.devnull}
    streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
    shell = subprocess.Popen(
        [*IN_SHELLS, "setsid", "-c", *command], cwd=folder, env=environment, **streams
    )
    try:
        for number, line in enumerate(lines):
            os.write(master, f"{line}; PS1=ready$(({number} + 100))\n".encode())
            seen = b""
            while f"ready{number + 100}".encode() not in seen:
                assert select.select([master], [], [], 5 * PATIENCE_SECONDS)[0], seen
                seen += os.read(master, 4096)
    finally:
        shell.kill()
        shell.wait()
        os.close(master)
        os.close(terminal)


@pytest.mark.parametrize("shell", STARTS)
def test_tab_completes_the_line(weir, folder, shell):
    command, setup = STARTS[shell]
    (folder / "script").write_text(weir("completions", command[0]).stdout)
    # The `+` keeps the shell from taking back a slash that it has added.
    record = 'weir() { echo "weir $*" >> typed; }'
    type_into(command, [record, setup, *(f"{typed}\t+" for typed in CASES)], folder)
    lines = (folder / "typed").read_text().splitlines()
    assert [line.rstrip("+= ") for line in lines] == list(CASES.values())


def test_fish_offers_the_same(weir, folder):
    (folder / "script").write_text(weir("completions", "fish").stdout)
    program = "source ./script; for line in $argv; complete -C $line; echo ---; end"
    command = [*IN_SHELLS, "fish", "--no-config", "-c", program, *CASES]
    environment = os.environ | {
        f"XDG_{kind}_HOME": str(folder / ".fish") for kind in ("CONFIG", "DATA")
    }
    printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    for (typed, expected), offers in zip(CASES.items(), printed.split("---\n")[:-1], strict=True):
        first = re.findall(r"^[^\t\n]+", offers, re.MULTILINE)[:1]
        assert first == ([] if typed == expected else expected.split()[-1:]), typed


def test_every_flag_in_the_help_is_offered(weir):
    script = weir("completions", "fish").stdout
    for command in re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", weir("--help").stdout, re.MULTILINE):
        help_text = weir(*command.split(), "--help").stdout
        listed = re.findall(
            r"^ +(?:-\w, +)?--([\w-]+)(?:$| [A-Z\[ ]| \w+\|)", help_text, re.MULTILINE
        )
        offered = re.findall(rf"from {command.split()[0]}' -l (\S+)", script)
        assert sorted(offered) == sorted(set(listed)), command


def test_another_shell_is_refused_by_name(weir):
    assert "'tcsh'" in weir("completions", "tcsh", expect=2).stderr
    assert "SHELL is missing" in weir("completions", expect=2).stderr
