"""What the program says of its own commands."""

import re

from manual.pages import Command


def commands(weir):
    listed = weir("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = re.findall(r"^  (\w+(?: \w+)?)  ", listed, re.MULTILINE)
    assert "run" in names
    return names


def help_of(weir, name):
    return weir(*name.split(), "--help").stdout


def example_of(weir, name):
    return Command(re.search(r"^Example:\n  (.+)", help_of(weir, name), re.MULTILINE)[1])
