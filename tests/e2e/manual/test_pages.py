"""What holds for every page of the manual, with no server."""

import os
import re
from pathlib import Path

import pytest

from manual.help import commands, help_of
from manual.pages import NOT_RUN, PAGES, blocks_of, commands_of, is_run, prose_of, text_of
from manual.reader import is_as_shown
from support.program import REPOSITORY

# tests/e2e/install builds and installs as this one says.
INSTALLING = "docs/install.md"
LANGUAGES = {"sh", "console", "text", "yaml", "json", "hocon", "ini", "python"}
WHOLE_FILE = re.compile(r"^(fluidVersion:|weir: 1|source \{(.|\n)*^sink \{)", re.MULTILINE)


def spans_of(page):
    """The code within its prose, and its commands."""
    return re.findall(r"`([^`\n]+)`", prose_of(page)) + [each.line for each in commands_of(page)]


def links_of(page):
    """Each as the file and the anchor."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]+`", "", prose_of(page)))
    local = [each.partition("#") for each in targets if not each.startswith("https://")]
    return [
        (os.path.normpath(Path(page).parent / file) if file else page, anchor)
        for file, _, anchor in local
    ]


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_a_test_follows_each_page_that_has_commands():
    tests = "".join(path.read_text() for path in REPOSITORY.glob("tests/e2e/**/test_*.py"))
    followed = set(re.findall(r'\bfollow(?:ing)?\(\s*weir,\s*"([^"]+)"', tests))
    with_commands = {page for page in PAGES if any(map(is_run, commands_of(page)))}
    assert with_commands - {INSTALLING} == followed


def test_no_command_hides_in_another_kind_of_block():
    for page in PAGES:
        for block in blocks_of(page):
            assert block.language in LANGUAGES, (page, block)
            if block.language not in ("sh", "console"):
                assert not re.search(r"^(\$|weir|make) [a-z]", block.text, re.MULTILINE), page


def test_each_excuse_is_needed():
    lines = [command.line for page in PAGES for command in commands_of(page)]
    assert [each for each in NOT_RUN if not any(line.startswith(each) for line in lines)] == []


def test_each_example_is_listed_and_has_commands():
    folders = {path.parent.name for path in REPOSITORY.glob("examples/*/*")}
    pages = {f"examples/{folder}/README.md" for folder in folders}
    assert pages <= {file for file, _ in links_of("examples/README.md")}
    assert all(map(commands_of, pages))


def test_the_readme_lists_each_page():
    pages = {page for page in PAGES if page.startswith("docs/")}
    assert pages - {file for file, _ in links_of("README.md")} == set()


def test_each_link_resolves():
    broken = [
        (page, file, anchor)
        for page in PAGES
        for file, anchor in links_of(page)
        if not (REPOSITORY / file).exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []


def test_the_pages_that_the_source_names_exist():
    source = "".join(path.read_text() for path in REPOSITORY.glob("src/**/*.[ch]*"))
    assert set(re.findall(r"docs/[\w-]+\.md", source)) - set(PAGES) == set()


def test_the_architecture_names_files_that_exist():
    named = [
        each for each in spans_of("docs/architecture.md") if re.fullmatch(r"\w+/[\w./]*", each)
    ]
    roots = (REPOSITORY, REPOSITORY / "src/weir")
    missing = {each for each in named if not any((root / each).exists() for root in roots)}
    assert missing == {"arrow/type_fwd.h"}


def test_each_make_target_exists():
    targets = set(re.findall(r"^([\w-]+):", text_of("Makefile"), re.MULTILINE))
    for page in PAGES:
        for span in spans_of(page):
            if named := re.match(r"make((?: [a-z][\w-]*)+)", span):
                assert set(named[1].split()) <= targets, (page, span)


def test_each_command_that_the_prose_names_has_those_flags(weir):
    helps = {name: help_of(weir, name) for name in commands(weir)}
    for page in PAGES:
        for span in spans_of(page):
            if re.match(r"weir [a-z]", span):
                name = next((each for each in helps if f"{span} ".startswith(f"weir {each} ")), "")
                assert name, (page, span)
                flags = set(re.findall(r" (--[a-z-]+)", span.partition(" | ")[0])) - {"--help"}
                assert flags <= set(re.findall(r"--[a-z-]+", helps[name])), (page, span)


def test_each_whole_file_that_is_shown_is_valid(weir):
    for page in PAGES:
        for number, block in enumerate(blocks_of(page)):
            if block.language in ("yaml", "hocon") and WHOLE_FILE.search(block.text):
                suffix = "conf" if block.language == "hocon" else "yaml"
                (weir.folder / f"{Path(page).stem}-{number}.{suffix}").write_text(block.text)
    checked = weir.json("validate", ".", REPOSITORY / "examples", expect=None)
    assert checked.errors == []
    assert len(checked.data["files"]) > 25
    assert {each["code"] for each in checked.warnings} <= {"not-checked", "unset-variable"}


@pytest.mark.parametrize(
    ("shown", "matches"),
    [
        ("a\nb 1.5 KiB\nc\n", True),
        ("a\n...\nc\n", True),
        ("a\n...\n", True),
        ("a\nc\n", False),
        ("a\nb 2.0 KiB\n", False),
        ("...\nd\n", False),
    ],
)
def test_output_must_be_as_shown(shown, matches):
    assert is_as_shown("a\nb 2.0 KiB\nc\n", shown) == matches
