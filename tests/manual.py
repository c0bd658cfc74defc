"""The fenced examples of the README, the manual and the other pages at the top. project/test_examples.py runs them.

A comment on the line before a block says what it needs: `<!-- machine: hgx -->` names one of that test's machines, and
`<!-- file: mine.toml -->` saves the block under that name for the page's commands.
"""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

from conftest import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^(?: *<!-- (machine|file): (\S+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Block:
    page: Path
    line: int
    language: str
    text: str
    machine: str = "h100"
    file: str = ""

    def __str__(self):
        return f"{self.page.name}:{self.line}"


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCED.finditer(text):
        key, value, language, body = found.groups()
        line = text.count("\n", 0, found.start(3)) + 1
        yield Block(page, line, language, textwrap.dedent(body), **({key: value} if key else {}))


BLOCKS = [block for page in PAGES for block in blocks_of(page)]


def find(language, words):
    (found,) = [block for block in BLOCKS if block.language == language and words in block.text]
    return found


def block_with(language, words):
    """For a test that gives an example a setting of its own. Such a call, with literal arguments, claims the block."""
    return find(language, words).text


def file_called(name):
    (found,) = [block.text for block in BLOCKS if block.file == name]
    return found
