"""Declarations as Markdown."""

import functools
import re
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WIDTH = 130
# The structs whose members are in a table of another name.
TABLE_OF = {"OccupancyReport": "Occupancy", "IntelInfo": "Device"}


@dataclass
class Declaration:
    name: str
    signatures: list[str]  # Several for overloads that share a comment.
    comment: str
    members: list["Declaration"] = field(default_factory=list)
    type: str = ""  # Of a data member.


@functools.cache
def tables() -> dict[str, tuple[str, set[str]]]:
    """For each table of fields.md and results.md, a link to it and its keys."""
    found = {}
    for page in ("fields", "results"):
        for section in (ROOT / f"docs/{page}.md").read_text(encoding="utf-8").split("\n## ")[1:]:
            name = section.partition("\n")[0]
            keys = {part for key in re.findall(r"^\| `([\w.]+)`", section, re.MULTILINE) for part in key.split(".")}
            found[name] = f"[{page.title()}]({page}.md#{name.lower()})", keys
    return found


def prose(text: str, indent: str = "", first: str = "") -> str:
    """One paragraph. Outside its code spans, Markdown's own signs are escaped."""
    text = re.sub(r"(`[^`]*`)|[*<]", lambda found: found[1] or "\\" + found[0], " ".join(text.split()))
    lines = textwrap.wrap(
        text,
        WIDTH,
        initial_indent=first or indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return "\n".join(lines)


def commented(declaration: Declaration) -> str:
    if not declaration.comment:
        sys.exit(f"{declaration.signatures[0]} has no comment")
    return declaration.comment


def member_list(owner: Declaration, indent: str = "") -> list[str]:
    """The members that a table describes are only named, by type."""
    link, keys = tables().get(TABLE_OF.get(owner.name, owner.name), ("", set()))
    by_type: dict[str, list[str]] = {}
    items = []
    for member in owner.members:
        if member.type and member.name in keys:
            by_type.setdefault(member.type, []).append(member.name)
        else:
            items.append(bullet(f"{in_code(member.signatures)}: {commented(member)}", indent))
    tabled = [bullet(f"{in_code(names)}: `{type}`", f"{indent}  ") for type, names in by_type.items()]
    return [bullet(f"Described in {link}:", indent), *tabled, *items] if tabled else items


def bullet(text: str, indent: str = "") -> str:
    return prose(text, f"{indent}  ", f"{indent}- ")


def in_code(texts: list[str]) -> str:
    return ", ".join(f"`{text}`" for text in texts)
