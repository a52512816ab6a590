import ast
import re
from collections import Counter

import pytest

from nerlab import InputError
from nerlab.submission.namespace import bindings
from nerlab.submission.notebooks import NOTEBOOK, PLUMBING, code_cells, read_notebook
from nerlab.submission.weave import weave


def test_each_module_goes_in_once_after_what_it_needs(project):
    base, top, story, _ = (cell.source for cell in code_cells(weave(project)))
    assert base == f"{PLUMBING} The base.\n\nimport os\n\nONE = len(os.sep)"
    assert top == "# Twice one.\ndef two():\n    return 2 * ONE"
    assert "import" not in story


def test_later_imports_are_merged_in_the_import_cell(project):
    later = (
        "import numpy as np\nfrom re import sub\n\n# %%\nfrom re import match\nimport ast\nx = 1"
    )
    (project / "notebook/ch2.py").write_text(f'# %% tags=["imports"]\n# Here.\n\n# %%\n{later}\n')
    imports, last = (cell.source for cell in code_cells(weave(project))[-2:])
    assert (imports, last) == (
        "import ast\nfrom re import match, sub\n\nimport numpy as np",
        "x = 1",
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("two = 2", "two is already bound in src/nerlab/top.py"),
        ("for ONE in []: pass", "ONE is already bound"),
        ("import sys as os", "os is already bound"),
        ("print(__file__)", "__file__"),
        ("display(1)", "display"),
        ("two", "bare expression"),
        ("plt.show()", "can block"),
        ("from __future__ import annotations", "__future__"),
        ("@functools.cache\ndef f(): pass", "cached"),
        ("class A:\n    @cached_property\n    def f(self): pass", "cached"),
        ("import nerlab", "only at the top"),
        ("from nerlab.top import two as t", "only at the top"),
        ("def f():\n    from nerlab.top import two", "only at the top"),
        ("from nerlab.gone import x", "cannot weave nerlab.gone"),
        ("!pip install x", "not plain Python"),
    ],
)
def test_what_breaks_in_one_namespace_is_rejected(project, code, message):
    (project / "notebook/ch2.py").write_text(f"# %%\n{code}\n")
    with pytest.raises(InputError, match=message):
        weave(project)


def test_hand_edits_are_never_overwritten(cli, project, edit):
    assert cli("weave").status == 0
    edit(project / NOTEBOOK, "prose", "own words")
    edit(project / "src/nerlab/top.py", "2 *", "3 *")
    assert "edited by hand" in cli("weave").err
    assert "own words" in (project / NOTEBOOK).read_text()


def test_weave_run_and_check_keep_in_step(cli, project, edit):
    cli("weave")
    assert "lacks the outputs" in cli("weave", "--check").err
    assert cli("run").status == cli("weave", "--check").status == 0

    edit(project / "notebook/ch1.py", "prose", "better prose")
    assert "source is newer" in cli("run").err
    assert cli("weave", "--check").status == 1
    assert cli("weave").status == cli("weave", "--check").status == 0
    assert "better prose" in (project / "exports/Project2_Notebook.html").read_text()

    edit(project / "src/nerlab/top.py", "2 *", "3 *")
    assert (cli("weave").status, cli("weave", "--check").status) == (0, 1)
    assert not any(cell.outputs for cell in code_cells(read_notebook(project / NOTEBOOK)))


def test_the_real_notebook_is_plain_documented_and_uses_all_its_code(root):
    notebook = weave(root)
    code = "\n".join(cell.source for cell in code_cells(notebook))
    tree = ast.parse(code)
    assert not re.search(r"^\s*(from|import) nerlab", code, re.MULTILINE)
    uses = Counter(node.id for node in ast.walk(tree) if isinstance(node, ast.Name))
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            assert ast.get_docstring(node), node.name
            assert all(uses[name] for name in bindings(node)), node.name
    folded = "\n".join(c.source for c in notebook.cells if c.source.startswith(PLUMBING))
    for essential in ("LINK =", "def word_shape", "class CrfTagger", "def build_network"):
        assert essential in code
        assert essential not in folded
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert re.findall("^## (.*)", prose, re.MULTILINE)[-1] == "My Report"
