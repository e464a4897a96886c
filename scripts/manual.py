#!/usr/bin/env python3
"""Writes docs/reference.md from the command's help, and tests the manual.

    ISOMIX=target/release/isomix scripts/manual.py write
    ISOMIX=target/release/isomix scripts/manual.py test
    scripts/manual.py test-r

The test checks that the reference is current, that relative links and their anchors resolve, and that the
`isomix` commands in README.md and docs/ work:

- A block that is fenced as `sh`, or is indented and begins with `isomix fit`, is run. Each of its `isomix`
  commands must exit with 0, and its other lines are skipped. A page runs from top to bottom in a folder of its own,
  which has a copy of examples/, and the files of examples/tutorial at its top.
- Any other indented block is an illustration. Its commands and flags must exist.

`test-r` runs the R blocks of each page whose first one begins with `library(isomix)`, in such a folder, with the
package that R finds.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

ROOT = Path(__file__).resolve().parent.parent
REFERENCE = ROOT / "docs" / "reference.md"
SECONDS_FOR_A_COMMAND = 300
# The reference describes an option that so many commands take once, before them all.
SHARED_BY = 3

INTRODUCTION = """\
# Commands and settings

<!-- Written by `scripts/manual.py write` from the command's help. Change the help, not this file. -->

`isomix COMMAND --help` prints the same text. In R and Python, an option such as `--other-prior` is the argument
`other_prior`. The [settings](#settings) of a study are at the end.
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
# A term of the help, and its text.
Entry = tuple[str, str]


@dataclass
class Help:
    """One command's help: its sections map each term to its text."""

    about: str
    usage: str = ""
    sections: dict[str, dict[str, str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    def entries(self) -> list[Entry]:
        return [entry for section in self.sections.values() for entry in section.items()]

    def flags(self) -> set[str]:
        return {flag for term, _ in self.entries() for flag in FLAG.findall(term)}


def plain_environment(folder: Path, path: str = os.defpath) -> dict[str, str]:
    """Has nothing of the caller's, so that the output is the same for everyone."""
    return {"PATH": path, "HOME": str(folder), "COLUMNS": "100", "NO_COLOR": "1"}


def run(arguments: list[str], folder: Path, environment: Mapping[str, str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        arguments,
        cwd=folder,
        env=environment,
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
    done = run([str(isomix), *command, "--help"], ROOT, plain_environment(ROOT))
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


def entry_table(title: str, entries: Iterable[Entry]) -> str:
    return table([title, "Meaning"], [[f"`{term}`", sentence(text)] for term, text in entries])


def flag_of(term: str) -> str:
    return FLAG.findall(term)[0]


def command_parts(name: str, page: Help, entries: list[Entry], described: dict[Entry, str]) -> Iterator[str]:
    """Describes the entries that are new, and adds them to `described`. For the others it links to their heading."""
    yield f"## {name}\n\n`{page.usage}`\n\n{' '.join([sentence(page.about), *page.remarks])}\n"
    elsewhere: dict[str, list[str]] = {}
    for entry in entries:
        if entry in described and FLAG.search(entry[0]):
            elsewhere.setdefault(described[entry], []).append(f"`{flag_of(entry[0])}`")
    own = [entry for entry in entries if entry not in described]
    described.update(dict.fromkeys(own, name))
    for title, section in page.sections.items():
        if rows := [entry for entry in section.items() if entry in own]:
            yield entry_table(title, rows)
    links = [f"{', '.join(flags)} ([{heading}](#{anchor(heading)}))" for heading, flags in elsewhere.items()]
    if "Settings" in page.sections:
        links.append("every [setting](#settings)")
    if links:
        yield f"It {'also takes' if own else 'takes'} {'; '.join(links)}.\n"


def setting_row(term: str, text: str) -> list[str]:
    flag = flag_of(term)
    return [f"`{flag.removeprefix('--').replace('-', '_')}`, `{flag}`", sentence(text)]


def reference(helps: dict[str, Help]) -> str:
    top, settings = helps[""], helps["fit"].sections["Settings"]
    commands, common = top.sections["Commands"], top.sections["Options"]
    universal = {*common.items(), *settings.items()}
    entries = {name: [entry for entry in helps[name].entries() if entry not in universal] for name in commands}
    uses = Counter(entry for own in entries.values() for entry in own)
    shared = [entry for entry, count in uses.items() if count >= SHARED_BY]
    described = dict.fromkeys(shared, "shared options")
    parts = [
        INTRODUCTION,
        ", ".join(f"[`{name}`](#{name})" for name in commands) + "\n",
        *(f"{remark}\n" for remark in top.remarks),
        "## Shared options\n",
        entry_table("Options", [*shared, *common.items()]),
        *(part for name in commands for part in command_parts(name, helps[name], entries[name], described)),
        SETTINGS_INTRODUCTION,
        table(["Setting and flag", "Meaning"], [setting_row(term, text) for term, text in settings.items()]),
    ]
    return "\n".join(parts)


def read(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def check_reference(helps: dict[str, Help]) -> Check:
    is_current = REFERENCE.is_file() and read(REFERENCE) == reference(helps)
    return "docs/reference.md", None if is_current else "It differs from the help. Run `scripts/manual.py write`."


def anchor(heading: str) -> str:
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-")


def anchors(page: Path) -> set[str]:
    return set(map(anchor, re.findall(r"^#+ +(.*)", FENCED.sub("", read(page)), re.MULTILINE)))


def link_problem(page: Path, link: str) -> str | None:
    name, _, fragment = unquote(link).partition("#")
    target = page.parent / name if name else page
    if not target.exists():
        return "There is no such file."
    if fragment and target.suffix == ".md" and fragment not in anchors(target):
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


def running_problem(command: str, folder: Path, environment: Mapping[str, str]) -> str | None:
    try:
        done = run(["bash", "-o", "pipefail", "-c", command], folder, environment)
    except subprocess.TimeoutExpired:
        return f"It did not end in {SECONDS_FOR_A_COMMAND} seconds."
    return f"Exit status {done.returncode}.\n{done.stderr.strip()}" if done.returncode else None


@contextmanager
def example_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "examples" / "tutorial", folder, dirs_exist_ok=True)
        yield folder


def check_commands(page: Path, isomix: Path, helps: dict[str, Help]) -> Iterator[Check]:
    with tempfile.TemporaryDirectory() as programs, example_folder() as folder:
        Path(programs, "isomix").symlink_to(isomix)
        environment = plain_environment(folder, os.pathsep.join([programs, os.defpath]))
        for command, is_run in page_commands(read(page)):
            yield command, running_problem(command, folder, environment) if is_run else spelling_problem(command, helps)


def pages() -> list[Path]:
    return [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/**/*.md"))]


def checks(isomix: Path, helps: dict[str, Help]) -> Iterator[Check]:
    yield check_reference(helps)
    for page in pages():
        for subject, problem in [*check_links(page), *check_commands(page, isomix, helps)]:
            yield f"{page.relative_to(ROOT)}: {subject}", problem


def r_checks() -> Iterator[Check]:
    for page in pages():
        code = "".join(block[2] for block in FENCED.finditer(read(page)) if block[1] == "r")
        if code.startswith("library(isomix)"):
            with example_folder() as folder:
                # R's default device cannot draw ‰.
                (folder / "page.R").write_text(f'cairo_pdf("figures.pdf")\n{code}', encoding="utf-8")
                yield f"{page.relative_to(ROOT)}: its R code", running_problem("Rscript page.R", folder, os.environ)


def report(all_checks: Iterator[Check]) -> int:
    results = list(all_checks)
    failures = [f"FAILED {subject}\n{problem}\n" for subject, problem in results if problem]
    print(*failures, f"{len(results) - len(failures)} passed, {len(failures)} failed", sep="\n")
    return 1 if failures else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["write", "test", "test-r"])
    action = parser.parse_args().action
    if action == "test-r":
        return report(r_checks())
    found = shutil.which(os.environ.get("ISOMIX", "isomix"))
    if found is None:
        parser.error("set ISOMIX to the built command, such as target/release/isomix")
    isomix = Path(found).resolve()
    helps = read_helps(isomix)
    if action == "test":
        return report(checks(isomix, helps))
    REFERENCE.write_text(reference(helps), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
