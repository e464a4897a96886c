#!/usr/bin/env python3
"""Writes docs/reference.md from the command's help, and tests the manual.

    ISOMIX=target/release/isomix scripts/manual.py write
    ISOMIX=target/release/isomix scripts/manual.py test

The test checks that the reference is current, that relative links and their anchors resolve, and that the
`isomix` commands in README.md and docs/ work:

- A block that is fenced as `sh`, or is indented and begins with `isomix fit`, is run. Each of its `isomix`
  commands must exit with 0, and its other lines are skipped. A page runs from top to bottom in a folder of its own,
  which has a copy of examples/, and the files of examples/tutorial at its top.
- Any other indented block is an illustration. Its commands and flags must exist.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "docs" / "reference.md"
SECONDS_FOR_A_COMMAND = 300

INTRODUCTION = """\
<!-- Written by `scripts/manual.py write` from the command's help. Change the help, not this file. -->
# Commands and settings

`isomix COMMAND --help` prints the same text. The [settings](#settings) of a study are at the end.
"""

SETTINGS_INTRODUCTION = """\
## Settings

Each is a key of the analysis file, a flag that overrides the file, and an argument in R and Python.
[Input](input.md), [Formulas](formulas.md) and [The model](model.md) explain them.
"""

FENCED = re.compile(r"^```(\w*)[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)
INDENTED = re.compile(r"(?<=\n\n)(?: {4}.*\n)+")
LINK = re.compile(r'\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)|(?:src|href)="([^"]+)"', re.MULTILINE)
# A term and its text. Lines that only continue a text are indented further, or have no gap in them.
HELP_ENTRY = re.compile(r" {2,6}([-<\[]\S*(?: \S+)*|\S+(?= {2}))(?: {2,}(.*))?")
FLAG = re.compile(r"(?<!\S)--[a-z][\w-]*")

# What was checked, and what is wrong with it, if anything.
Check = tuple[str, str | None]


@dataclass
class Help:
    """One command's help: its sections map each term to its text."""

    about: str
    usage: str = ""
    sections: dict[str, dict[str, str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def flags(self) -> set[str]:
        return {flag for entries in self.sections.values() for term in entries for flag in FLAG.findall(term)}


def run(arguments: list[str], folder: Path, path: str = os.defpath) -> subprocess.CompletedProcess[str]:
    """Runs with no terminal and none of the caller's environment, so that the output is the same for everyone."""
    return subprocess.run(
        arguments,
        cwd=folder,
        env={"PATH": path, "HOME": str(folder), "COLUMNS": "100", "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=SECONDS_FOR_A_COMMAND,
        check=False,
    )


def parse_entries(lines: list[str]) -> dict[str, str]:
    entries: dict[str, str] = {}
    term = ""
    for line in lines:
        if entry := HELP_ENTRY.fullmatch(line):
            term = entry[1]
            entries[term] = entry[2] or ""
        elif line.strip():
            entries[term] = f"{entries[term]} {line.strip()}".strip()
    return entries


def read_help(isomix: Path, *command: str) -> Help:
    done = run([str(isomix), *command, "--help"], ROOT)
    done.check_returncode()
    about, *paragraphs = re.split(r"\n\n(?=\S)", done.stdout.strip())
    page = Help(" ".join(about.split()))
    for paragraph in paragraphs:
        first, *rest = paragraph.splitlines()
        if first.startswith("Usage: "):
            page.usage = " ".join(paragraph.split()[1:])
        elif first.endswith(":"):
            page.sections[first[:-1]] = parse_entries(rest)
        else:
            page.remarks.append(" ".join(paragraph.split()))
    return page


def read_helps(isomix: Path) -> dict[str, Help]:
    """The help of each command, and under "" that of isomix itself."""
    top = read_help(isomix)
    del top.sections["Commands"]["help"]
    return {"": top} | {name: read_help(isomix, name) for name in top.sections["Commands"]}


def sentence(text: str) -> str:
    """The help's text as prose that ends with a full stop, with clap's brackets spelled out."""
    text = re.sub(r"\.? \[(default|possible values): ([^]]*)\]", lambda m: f". {m[1].capitalize()}: {m[2]}", text)
    return text if text.endswith(".") else f"{text}."


def table(header: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in [header, *rows]]
    return lines[0] + "|---" * len(header) + "|\n" + "".join(lines[1:])


def entry_table(title: str, entries: dict[str, str]) -> str:
    return table([title, "Meaning"], [[f"`{term}`", sentence(text)] for term, text in entries.items()])


def command_parts(name: str, page: Help, common: dict[str, str], settings: dict[str, str]) -> Iterator[str]:
    yield f"## {name}\n\n{sentence(page.about)}\n\n```text\n{page.usage}\n```\n"
    for title, entries in page.sections.items():
        if entries == settings:
            yield "It takes every [setting](#settings) as a flag.\n"
        elif own := {term: text for term, text in entries.items() if term not in common}:
            yield entry_table(title, own)
    yield from (f"{remark}\n" for remark in page.remarks)


def setting_row(term: str, text: str) -> list[str]:
    key = FLAG.findall(term)[0].removeprefix("--").replace("-", "_")
    return [f"`{key}`", f"`{term}`", sentence(text)]


def reference(helps: dict[str, Help]) -> str:
    top, settings = helps[""], helps["fit"].sections["Settings"]
    commands, common = top.sections["Commands"], top.sections["Options"]
    parts = [
        INTRODUCTION,
        table(["Command", "Use it to"], [[f"[`{name}`](#{name})", sentence(text)] for name, text in commands.items()]),
        entry_table("Options", common),
        *(f"{remark}\n" for remark in top.remarks),
        *(part for name in commands for part in command_parts(name, helps[name], common, settings)),
        SETTINGS_INTRODUCTION,
        table(["Setting", "Flag", "Meaning"], [setting_row(term, text) for term, text in settings.items()]),
    ]
    return "\n".join(parts)


def read(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def check_reference(helps: dict[str, Help]) -> Check:
    is_current = REFERENCE.is_file() and read(REFERENCE) == reference(helps)
    return "docs/reference.md", None if is_current else "It differs from the help. Run `scripts/manual.py write`."


def anchors(page: Path) -> set[str]:
    """The anchors that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ +(.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def link_problem(page: Path, link: str) -> str | None:
    name, _, anchor = unquote(link).partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        return "There is no such file."
    if anchor and target.suffix == ".md" and anchor not in anchors(target):
        return "There is no such heading."
    return None


def check_links(page: Path) -> Iterator[Check]:
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", read(page)))
    for link in ("".join(groups) for groups in LINK.findall(prose)):
        if not re.match(r"[a-z]+:", link):
            yield f"link to {link}", link_problem(page, link)


def page_commands(text: str) -> Iterator[tuple[str, bool]]:
    """Each `isomix` command in the page's blocks, in order, and whether it is to be run."""
    blocks = [(block.start(), block[2], True) for block in FENCED.finditer(text) if block[1] == "sh"]
    outside = FENCED.sub(lambda block: "." * len(block[0]), text)
    blocks += [(block.start(), block[0], block[0].startswith("    isomix fit")) for block in INDENTED.finditer(outside)]
    for _, block, is_run in sorted(blocks):
        lines = (line.strip() for line in block.replace("\\\n", " ").splitlines())
        yield from ((line, is_run) for line in lines if line.startswith("isomix "))


def spelling_problem(command: str, helps: dict[str, Help]) -> str | None:
    _, name, *words = shlex.split(command, comments=True)
    if name not in helps:
        return f"There is no command `{name}`."
    unknown = {word.partition("=")[0] for word in words if FLAG.match(word)} - helps[name].flags()
    return f"`{name}` does not take {', '.join(sorted(unknown))}." if unknown else None


def running_problem(command: str, folder: Path, path: str) -> str | None:
    try:
        done = run(["bash", "-o", "pipefail", "-c", command], folder, path)
    except subprocess.TimeoutExpired:
        return f"It did not end in {SECONDS_FOR_A_COMMAND} seconds."
    return f"Exit status {done.returncode}.\n{done.stderr.strip()}" if done.returncode else None


def check_commands(page: Path, isomix: Path, helps: dict[str, Help]) -> Iterator[Check]:
    with tempfile.TemporaryDirectory() as programs, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        Path(programs, "isomix").symlink_to(isomix)
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "examples" / "tutorial", folder, dirs_exist_ok=True)
        path = os.pathsep.join([programs, os.defpath])
        for command, is_run in page_commands(read(page)):
            yield command, running_problem(command, folder, path) if is_run else spelling_problem(command, helps)


def checks(isomix: Path, helps: dict[str, Help]) -> Iterator[Check]:
    yield check_reference(helps)
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]:
        for subject, problem in [*check_links(page), *check_commands(page, isomix, helps)]:
            yield f"{page.relative_to(ROOT)}: {subject}", problem


def test(isomix: Path, helps: dict[str, Help]) -> int:
    results = list(checks(isomix, helps))
    failures = [f"FAILED {subject}\n{problem}\n" for subject, problem in results if problem]
    print(*failures, f"{len(results) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["write", "test"])
    action = parser.parse_args().action
    found = shutil.which(os.environ.get("ISOMIX", "isomix"))
    if found is None:
        parser.error("set ISOMIX to the built command, such as target/release/isomix")
    isomix = Path(found).resolve()
    helps = read_helps(isomix)
    if action == "test":
        return test(isomix, helps)
    REFERENCE.write_text(reference(helps), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
