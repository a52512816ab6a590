"""What code may not do once all modules and chapters share one namespace."""

import ast
from collections.abc import Iterator

from nerlab.errors import InputError

OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
CACHES = {"cache", "lru_cache", "cached_property"}


def module_level(node: ast.AST) -> Iterator[ast.AST]:
    """Give a node, and all within it that runs in the module's own scope."""
    yield node
    if not isinstance(node, (ast.FunctionDef, ast.ClassDef, *OWN_SCOPE)):
        for child in ast.iter_child_nodes(node):
            yield from module_level(child)


def bindings(statement: ast.stmt) -> dict[str, str | None]:
    """Map the global names that a statement binds to what each imports, if it is an import."""
    bound: dict[str, str | None] = {}
    for node in module_level(statement):
        if isinstance(node, ast.Import):
            for alias in node.names:
                package = alias.name.partition(".")[0]
                bound[alias.asname or package] = alias.name if alias.asname else package
        elif isinstance(node, ast.ImportFrom):
            bound |= {a.asname or a.name: f"{node.module}.{a.name}" for a in node.names}
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            bound[node.name] = None
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            bound[node.id] = None
    return bound


def faults(statement: ast.stmt) -> Iterator[str]:
    """Say why a statement would break in a notebook, its workers or the exported script."""
    if isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call):
        yield "a bare expression prints nothing in the exported script"
    members = statement.body if isinstance(statement, ast.ClassDef) else [statement]
    for member in members:
        for decorator in getattr(member, "decorator_list", []):
            if ast.unparse(decorator).partition("(")[0].rpartition(".")[2] in CACHES:
                yield "a cached function cannot be sent to a worker; make the cache inside the call"
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and node.id in ("__file__", "display"):
            yield f"{node.id} does not exist in both a notebook and a script"
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "plt.show":
            yield "plt.show() can block the exported script"
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            modules = (
                [a.name for a in node.names] if isinstance(node, ast.Import) else [node.module]
            )
            if "__future__" in modules:
                yield "a __future__ import breaks the exported script"
            if getattr(node, "level", 0) or any(f"{m}.".startswith("nerlab.") for m in modules):
                yield "import from nerlab only at the top, as `from nerlab.module import name`"


class Namespace:
    """The names bound so far, and where."""

    def __init__(self) -> None:
        self.bound: dict[str, tuple[str | None, str]] = {}

    def admit(self, statement: ast.stmt, where: str) -> bool:
        """Check a statement and note its names; false if it only repeats earlier imports."""
        for fault in faults(statement):
            raise InputError(f"{where}: {fault}")
        names = bindings(statement)
        repeats = names.keys() <= self.bound.keys()
        for name, imported in names.items():
            if name in self.bound and (imported is None or imported != self.bound[name][0]):
                raise InputError(f"{where}: {name} is already bound in {self.bound[name][1]}")
            self.bound.setdefault(name, (imported, where))
        return not (repeats and isinstance(statement, ast.ImportFrom | ast.Import))
