"""Prints, for each file of the standard library that parses, its path and the place of each node of its tree."""

import ast
import json
import pathlib
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator

# These have no node of their own in warplint's tree, or are parsed and dropped.
PARTS = (ast.FormattedValue, ast.Interpolation)
IGNORED_FIELDS = {"format_spec", "type_params", "pattern"}
BLOCKS = (ast.If, ast.For, ast.AsyncFor, ast.While, ast.With, ast.AsyncWith, ast.Try, ast.TryStar, ast.Match,
          ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, (ast.expr, ast.stmt)) and not isinstance(node, PARTS):
        yield node
    for name, value in ast.iter_fields(node):
        if name in IGNORED_FIELDS or isinstance(node, ast.TypeAlias) and name == "name":
            continue
        for child in value if isinstance(value, list) else [value]:
            is_text = isinstance(node, (ast.JoinedStr, ast.TemplateStr)) and isinstance(child, ast.Constant)
            if isinstance(child, ast.AST) and not is_text:
                yield from nodes(child)


def main() -> None:
    warnings.simplefilter("ignore")
    sys.setrecursionlimit(10_000)
    for path in sorted(pathlib.Path(sysconfig.get_path("stdlib")).rglob("*.py")):
        data = path.read_bytes()
        try:
            tree = ast.parse(data.decode())
        except (SyntaxError, ValueError):
            continue
        starts = [0, 0] + [match.end() for match in re.finditer(rb"\r\n|\r|\n", data)]
        places = []
        for node in nodes(tree):
            end = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
            places.append([starts[node.lineno] + node.col_offset, 0 if isinstance(node, BLOCKS) else end])
        print(json.dumps({"path": str(path), "places": places}))


main()
