"""A command written as one string is one program and its arguments, and never half a script."""

import json
import sys

import pytest
from driver import one


@pytest.mark.parametrize(
    "run",
    [
        "true\nfalse\n",
        "  true a\n  false",
        "true \\\n  a\nfalse",
        "true \\\n\nfalse",
        "true; false",
        "true a=1;false",
        "true&&false",
        "true||false",
        "true|false",
        "true&false",
        "true 'a'|false",
        "true http://host/?a=1&",
        "true http://host/?a=1&&false",
        "true >out",
        "true 2>/dev/null",
        "sort<in>out",
        "true $(false)",
        "true --n=$$(false)",
        "true `false`",
    ],
)
@pytest.mark.parametrize("in_service", [False, True])
def test_what_needs_a_shell_is_refused_with_the_fix(ikbench, run, in_service):
    keys = {"with_": {"run": run}}
    if in_service:
        keys = {"with_": {"run": "true"}, "service": {"run": run, "port": 1}}
    message = ikbench.refuse(one("command", **keys))
    assert "no shell runs this command" in message
    assert "[sh, -c," in message


@pytest.mark.parametrize(
    ("rest", "arguments"),
    [
        ("\\\na \\\nb\n", ["a", "b"]),
        ("\n  a\n  b\n\n", ["a", "b"]),
        ("\n--size\n16\n-v", ["--size", "16", "-v"]),
        ("'a; b' \"c|d\" e\\&\\&f '$(g)' 'h\ni'", ["a; b", "c|d", "e&&f", "$(g)", "h\ni"]),
        ("http://host/?a=1&b a=1&b=2;c=3", ["http://host/?a=1&b", "a=1&b=2;c=3"]),
        ("--only=(a|b) BM<pair<a,b>>/8", ["--only=(a|b)", "BM<pair<a,b>>/8"]),
    ],
)
def test_one_command_gets_its_arguments(ikbench, rest, arguments):
    ikbench.write("keep.py", "import json, sys; json.dump(sys.argv[1:], open('got.json', 'w'))")
    run = f"{sys.executable} keep.py {rest}"
    assert ikbench.run(one("command", with_={"run": run}, samples=1, warmup=0)).code == 0
    assert json.loads((ikbench.folder / "got.json").read_text()) == arguments
