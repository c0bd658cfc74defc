"""The reference for C++ and C, from the public headers."""

import itertools
import re
import sys
import textwrap
from collections.abc import Iterable
from pathlib import Path

from clang.cindex import AccessSpecifier, Cursor, CursorKind, Index, TranslationUnit

from .page import ROOT, Declaration, commented, member_list, prose

INCLUDE = ROOT / "include/gpuspec"
# The most used first. Any other header follows.
FIRST = ["gpuspec", "report", "catalog", "device", "peak", "fact", "error", "output", "analysis", "subject", "targets"]
RECORDS = (CursorKind.STRUCT_DECL, CursorKind.CLASS_DECL, CursorKind.CLASS_TEMPLATE)
FUNCTIONS = (CursorKind.FUNCTION_DECL, CursorKind.FUNCTION_TEMPLATE, CursorKind.CXX_METHOD, CursorKind.CONSTRUCTOR)
FUNCTIONS_AND_CASTS = (*FUNCTIONS, CursorKind.CONVERSION_FUNCTION)
NAMES = (CursorKind.VAR_DECL, CursorKind.CONCEPT_DECL, CursorKind.TYPEDEF_DECL)
SHOWN = (
    *RECORDS,
    *FUNCTIONS_AND_CASTS,
    *NAMES,
    CursorKind.ENUM_DECL,
    CursorKind.FIELD_DECL,
    CursorKind.TYPE_ALIAS_DECL,
)

INTRODUCTION = """\
# C++ and C reference

`scripts/api-reference cpp` writes this page from the headers. [C, CMake and packages](c-and-cmake.md) says how to link
the library, and [Architectures](architectures.md#the-header-in-a-kernel) lists the macros for device code.

The C++ names are in the namespace `gpuspec`. Each example is the body of a function. Besides its own header it takes
`<gpuspec/gpuspec.hpp>`, `<cassert>` and `<iostream>` for granted, or in C `<stdio.h>`."""


def parse(headers: Iterable[Path], *flags: str) -> Cursor:
    # A result's members come from a list (members.hpp), so this copy of that macro hands on their descriptions.
    members = INCLUDE / "members.hpp"
    member = "type name{__VA_ARGS__};"
    annotated = members.read_text().replace(member, f'[[clang::annotate(#__VA_ARGS__ "|" description)]] {member}')
    files = [("all", "".join(f'#include "{header}"\n' for header in headers)), (members, annotated)]
    paths = ["-I", str(INCLUDE.parent), "-isystem", str(ROOT / "tests/fakes")]  # the second for its stand-in of SYCL
    unit = Index.create().parse("all", [*flags, *paths], files, TranslationUnit.PARSE_SKIP_FUNCTION_BODIES)
    if errors := [str(found) for found in unit.diagnostics if found.severity >= found.Error]:
        sys.exit("\n".join(errors))
    return unit.cursor


def children(cursor: Cursor, *kinds: CursorKind) -> list[Cursor]:
    return [child for child in cursor.get_children() if child.kind in kinds]


def source(cursor: Cursor, end: int) -> str:
    text = Path(cursor.location.file.name).read_bytes()[cursor.extent.start.offset : end].decode()
    return " ".join(text.split()).replace("GPUSPEC_I_FUNCTION", "constexpr")


def is_from_a_macro(cursor: Cursor) -> bool:
    return source(cursor, cursor.location.offset + len("GPUSPEC_")).startswith("GPUSPEC_")


def comment(cursor: Cursor) -> str:
    return re.sub(r"(?m)^\s*(///<?|/\*|\* )|\*/", "", cursor.raw_comment or "").strip()


def signature(cursor: Cursor) -> str:
    if cursor.kind in FUNCTIONS_AND_CASTS:
        body = children(cursor, CursorKind.MEMBER_REF, CursorKind.COMPOUND_STMT)
        return source(cursor, body[0].extent.start.offset if body else cursor.extent.end.offset).rstrip(" :")
    head = source(cursor, cursor.location.offset + len(cursor.spelling))
    if cursor.kind in RECORDS:
        return " : ".join([head, *(base.spelling for base in children(cursor, CursorKind.CXX_BASE_SPECIFIER))])
    if cursor.kind == CursorKind.ENUM_DECL:
        return f"{head} {{ {', '.join(each.spelling for each in children(cursor, CursorKind.ENUM_CONSTANT_DECL))} }}"
    return head if cursor.kind in NAMES else source(cursor, cursor.extent.end.offset).removesuffix(" = {}")


def listed_member(cursor: Cursor) -> Declaration:
    """One that a list of members.hpp or fields.hpp declares."""
    default, _, description = "".join(each.spelling for each in children(cursor, CursorKind.ANNOTATE_ATTR)).partition(
        "|"
    )
    text = f"{cursor.type.spelling} {cursor.spelling}" + (f" = {default}" if default else "")
    sentence = description or "JSON and Python have its members in its place"
    sentence += "" if sentence.endswith(".") else "."
    return Declaration(cursor.spelling, [text], sentence, type=cursor.type.spelling)


def declarations(cursors: Iterable[Cursor]) -> list[Declaration]:
    found: list[Declaration] = []
    for cursor in cursors:
        if cursor.kind not in SHOWN or cursor.access_specifier == AccessSpecifier.PRIVATE:
            continue
        is_data = cursor.kind == CursorKind.FIELD_DECL
        if is_from_a_macro(cursor):
            found += [listed_member(cursor)] if is_data else []
        elif found and found[-1].name == cursor.spelling and cursor.kind == CursorKind.TYPEDEF_DECL:
            found[-1].comment = comment(cursor)  # C's name for the struct or enumeration before it
        elif found and found[-1].name == cursor.spelling and not comment(cursor):
            found[-1].signatures.append(signature(cursor))
        elif comment(cursor) or not cursor.spelling.startswith("operator"):
            members = declarations(cursor.get_children()) if cursor.kind in RECORDS else []
            values = filter(comment, children(cursor, CursorKind.ENUM_CONSTANT_DECL))
            members += [Declaration(value.spelling, [value.spelling], comment(value)) for value in values]
            found.append(
                Declaration(
                    cursor.spelling,
                    [signature(cursor)],
                    comment(cursor),
                    members,
                    cursor.type.spelling if is_data else "",
                )
            )
    return found


def opening(header: Path) -> list[str]:
    """A header's first comment, whose last part is its example."""
    lines = itertools.takewhile(lambda line: not line.startswith("#"), header.read_text().splitlines())
    text = "\n".join(line[3:] for line in lines)
    summary, indent, example = text.partition("\n\n    ")
    if not example:
        sys.exit(f"{header.name} has no example")
    code = f"#include <gpuspec/{header.name}>\n\n{textwrap.dedent(indent + example).strip()}"
    # A paragraph with indented lines is a table of its own, and keeps its lines.
    parts = [
        "\\\n".join(map(prose, part.splitlines())) if "\n  " in part else prose(part) for part in summary.split("\n\n")
    ]
    return [*parts, f"```{'c' if header.suffix == '.h' else 'cpp'}\n{code}\n```"]


def section(header: Path, cursors: list[Cursor]) -> list[str]:
    items = []
    for declaration in declarations(cursor for cursor in cursors if cursor.location.file.name == str(header)):
        items.append(
            "- "
            + "  ".join(f"**`{text}`**\\\n" for text in declaration.signatures)
            + prose(commented(declaration), "  ")
        )
        items += member_list(declaration, "  ")
    return [f"## {header.name}", *opening(header), *(["\n".join(items)] if items else [])]


def page() -> str:
    in_cpp = sorted(INCLUDE.glob("*.hpp"), key=lambda header: ([*FIRST, header.stem].index(header.stem), header.stem))
    in_c = sorted(INCLUDE.glob("*.h"))
    namespaces = children(parse(in_cpp, "-xc++", "-std=c++20"), CursorKind.NAMESPACE)
    cursors = [cursor for space in namespaces if space.spelling == "gpuspec" for cursor in space.get_children()]
    cursors += parse(in_c, "-xc", "-fparse-all-comments").get_children()
    contents = ", ".join(f"[{header.name}](#{header.name.replace('.', '')})" for header in in_cpp + in_c)
    sections = [part for header in in_cpp + in_c for part in section(header, cursors)]
    return "\n\n".join([INTRODUCTION, prose(contents), *sections]) + "\n"
