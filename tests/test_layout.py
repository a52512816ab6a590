"""Imports point only upward in the table of docs/development.md."""

import ast
import re

from nerlab.submission.weave import Weaver


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level, path
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_a_package_imports_only_from_those_above_it(root):
    section = (root / "docs/development.md").read_text(encoding="utf-8").split("\n## Packages")[1]
    order = re.findall(r"^\| `(\w+)` \|", section.split("\n## ")[0], re.MULTILINE)
    source = root / "src/nerlab"
    assert {path.parent.name for path in source.glob("*/__init__.py")} == set(order)
    basics = {path.stem for path in source.glob("*.py")}
    for path in set(source.rglob("*.py")) - {source / "__init__.py"}:
        package = path.relative_to(source).parts[0]
        above = order[: order.index(package) + 1] if path.parent != source else []
        used = {name.split(".")[1] for name in imported(path) if name.startswith("nerlab.")}
        assert used <= {*basics, *above}, path


def test_all_of_the_assignment_is_woven(root):
    weaver = Weaver(root)
    for chapter in sorted(root.glob("notebook/ch*.py")):
        weaver.add_chapter(chapter)
    modules = {
        f"nerlab.assignment.{path.stem}" for path in root.glob("src/nerlab/assignment/[a-z]*.py")
    }
    assert modules <= weaver.woven
    assert not {
        name for name in weaver.woven if name.startswith(("nerlab.models", "nerlab.features"))
    }
