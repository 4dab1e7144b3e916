"""What a program may rely on."""

import ast
import dataclasses
import inspect
import pickle
import re
from pathlib import Path

import livefaces

PACKAGE = Path(livefaces.__file__).parent
RETURNED = re.compile(r"livefaces(?:\.\w+)+\.([A-Z]\w+)")


def test_every_type_that_the_api_gives_is_exported():
    given = set()
    for kind in (getattr(livefaces, name) for name in livefaces.__all__):
        methods = (each for name, each in inspect.getmembers(kind, inspect.isfunction) if not name.startswith("_"))
        fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
        hints = [*(each.__annotations__.get("return") for each in methods), *(each.type for each in fields)]
        given |= set(RETURNED.findall(repr(hints)))
    inner = {"Showing", "Naming"}  # which only other parts of livefaces read
    assert {"Box", "Candidate", "Stranger"} < given <= {*livefaces.__all__, *inner}


def test_the_library_names_no_option_of_the_command():
    files = (file for file in PACKAGE.rglob("*.py") if "cli" not in file.relative_to(PACKAGE).parts)
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))))
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    assert {flag for text in texts for flag in re.findall(r"--[a-z][a-z-]+", text)} == {"--device"}  # which is Docker's


def test_an_errors_reason_comes_back_from_a_worker():
    error = pickle.loads(pickle.dumps(livefaces.EnrolmentError("no", "unlike", name="Ada")))
    assert (str(error), error.reason, error.name) == ("no", "unlike", "Ada")
