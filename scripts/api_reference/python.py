"""The reference for Python, from the stub that the build writes. GPUSPEC_BUILD names the build (default: build)."""

import ast
import os
import re
from pathlib import Path

from .page import ROOT, Declaration, bullet, commented, in_code, member_list, prose

INTRODUCTION = """\
# Python reference

`scripts/api-reference python` writes this page from the package's signatures and docstrings, which `help()` shows too.
[Python](python.md) introduces the package, and says what an argument named `device` takes. A default of `...` stands
for an argument that is left out.

Every result has `to_json()` and `to_dict()`, which give what the command prints with `--json`, as text and as plain
data. A `_DType` is a type's name, such as `"bf16"`, or a type of PyTorch, NumPy or JAX. `__version__` is the
package's version."""
OF_EVERY_RESULT = ("to_json() -> str", "to_dict() -> dict[str, Any]")


def function(node: ast.FunctionDef, prefix: str = "") -> Declaration:
    result = ast.unparse(node.returns) if node.returns else "None"
    comment = ast.get_docstring(node) or ""
    decorators = [ast.unparse(decorator) for decorator in node.decorator_list]
    if "property" in decorators:
        return Declaration(node.name, [f"{node.name}: {result}"], comment, type=result)
    arguments = re.sub(r"^self(, /)?(, )?", "", ast.unparse(node.args)).replace("=Ellipsis", "=...")
    arguments = arguments.replace("=", " = ").replace("os.PathLike", "PathLike")
    static = "static " if "staticmethod" in decorators else ""
    return Declaration(prefix + node.name, [f"{static}{prefix}{node.name}({arguments}) -> {result}"], comment)


def is_public(node: ast.FunctionDef | ast.ClassDef) -> bool:
    return node.name == "__init__" or not node.name.startswith("_")


def functions(body: list[ast.stmt], prefix: str = "") -> list[Declaration]:
    found = [function(node, prefix) for node in body if isinstance(node, ast.FunctionDef) and is_public(node)]
    return [each for each in found if each.signatures[0] not in OF_EVERY_RESULT]


def a_class(node: ast.ClassDef) -> Declaration:
    bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
    return Declaration(node.name, [f"class {node.name}{bases}"], ast.get_docstring(node) or "", functions(node.body))


def paragraph(text: str) -> str:
    """Lines such as `threads: in one block` describe arguments."""
    if not re.match(r"\w+: ", text):
        return prose(text)
    return "\n".join(bullet(re.sub(r"^(\w+):", r"`\1`:", line)) for line in text.splitlines())


def section(declaration: Declaration) -> list[str]:
    members = "\n".join(member_list(declaration))
    paragraphs = map(paragraph, commented(declaration).split("\n\n"))
    return [f"### {declaration.name}", in_code(declaration.signatures), *paragraphs, *filter(None, [members])]


def page() -> str:
    package = Path(os.environ.get("GPUSPEC_BUILD", ROOT / "build")) / "python/gpuspec"
    stub, ray = (ast.parse((package / name).read_text(encoding="utf-8")).body for name in ("__init__.pyi", "ray.py"))
    calls = functions(stub) + functions(ray, "ray.")
    classes = [a_class(node) for node in stub if isinstance(node, ast.ClassDef) and is_public(node)]
    parts = [INTRODUCTION, prose(", ".join(f"[{each.name}](#{each.name.replace('.', '')})" for each in calls))]
    for title, declarations in (("Functions", calls), ("Classes", classes)):
        parts += [f"## {title}", *(part for declaration in declarations for part in section(declaration))]
    return "\n\n".join(parts) + "\n"
