"""The manual's pages, and the commands and files that they show."""

import re
from dataclasses import dataclass

from support.program import REPOSITORY

PAGES = sorted(
    str(path.relative_to(REPOSITORY))
    for pattern in ("README.md", "docs/*.md", "examples/**/README.md")
    for path in REPOSITORY.glob(pattern)
)

# The commands that no test runs, by their beginning, and why.
NOT_RUN = {
    "docker ": "it needs a container engine, and base images from a registry",
    "sudo ": "it changes the machine, and its systemd",
    "journalctl ": "it needs the service to run under systemd",
    "make build crd ": "no package holds the operator's CRD",
}

_FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_CONTINUED = r"(?:[^\n]*\\\n)*[^\n]*\n"


@dataclass(frozen=True)
class Block:
    """Its fence may name a file after the language."""

    language: str
    file: str
    text: str


@dataclass(frozen=True)
class Command:
    line: str
    output: str = ""


def text_of(page):
    return (REPOSITORY / page).read_text()


def prose_of(page):
    return _FENCE.sub("", text_of(page))


def blocks_of(page):
    return [Block(*info.partition(" ")[::2], text) for info, text in _FENCE.findall(text_of(page))]


def commands_of(page):
    return [command for block in blocks_of(page) for command in _commands_in(block)]


def is_run(command):
    return not command.line.startswith(tuple(NOT_RUN))


def _commands_in(block):
    """In `sh`, each line is one. In `console`, each follows `$ `, and goes on after `> `."""
    if block.language == "sh":
        lines = [line.strip() for line in re.findall(_CONTINUED, block.text)]
        return [Command(line) for line in lines if line and not line.startswith("#")]
    if block.language != "console":
        return []
    before, *parts = re.split(rf"^\$ ({_CONTINUED}(?:> .*\n)*)", block.text, flags=re.MULTILINE)
    assert not before, f"output without a command: {before}"
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [Command(line.strip().replace("\n> ", "\n"), output) for line, output in pairs]
