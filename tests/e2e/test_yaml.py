"""What a YAML library lets pass, or dies of, is refused with a place and a fix."""

import codecs
import re

import pytest

BENCHMARK = "benchmarks:\n  - name: a\n    workload: loop\n"


def nested_aliases():
    rows = ["vars:", "  v0: &v0 [x, x, x, x, x, x, x, x, x]"]
    rows += [f"  v{n}: &v{n} [{', '.join([f'*v{n - 1}'] * 9)}]" for n in range(1, 10)]
    return "\n".join(rows) + "\n"


REFUSED = {
    "duplicate key": ("name: x\nname: y\n" + BENCHMARK, "2:1", "duplicate key 'name'"),
    "alias to itself": ("vars: &a\n  x: *a\n" + BENCHMARK, "2:6", "inside the value"),
    "nested aliases": (nested_aliases() + BENCHMARK, "8:11", "1,000,000 nodes"),
    "unknown alias": ("vars: *a\n" + BENCHMARK, "1:7", "no anchor"),
    "open quote": ('description: "abc\n' + BENCHMARK, "1:14", "quote is not closed"),
    "quote closed by a later one": (
        'description: "abc\nname: x"\n' + BENCHMARK,
        "1:14",
        "quote is not closed",
    ),
    "open bracket": (BENCHMARK + "    tags: [a, b\n    samples: 6\n", "4:11", "still open"),
    "second document": (BENCHMARK + "---\n" + BENCHMARK, "4:1", "second document"),
    "keys after a root map": ("{name: x}\n" + BENCHMARK, "2:1", "after the end"),
    "comma after a root map": ("{a: 1},", "1:7", "after the end"),
    "lone comma": (",", "1:1", "after the end"),
    "empty file": ("", "1:1", "holds nothing"),
    "010": (BENCHMARK + "    samples: 010\n", "4:14", "leading zero"),
    "08": (BENCHMARK + "    samples: 08\n", "4:14", "leading zero"),
    "1e3": (BENCHMARK + "    samples: 1e3\n", "4:14", "whole number"),
    "no": (BENCHMARK + "    with: {leave_early: no}\n", "4:25", "true or false"),
    "empty item": (BENCHMARK + "    matrix: {count: [1,,2]}\n", "4:24", "nothing before"),
    "tab": (BENCHMARK + "    with:\n\tsize: 1MB\n", "5:1", "tab"),
    "no-break space": (
        BENCHMARK + "    samples:\u00a06\n    warmup: 1\n",
        "4:13",
        "no-break space",
    ),
    "500 levels": ("vars:\n  x: " + "[" * 500 + "]" * 500 + "\n", "2:68", "64 levels"),
    "500 indented levels": ("".join(" " * n + "k:\n" for n in range(500)), "65:65", "64 levels"),
    "a file of brackets": ("[" * 3_000_000, "1:1025", "64 levels"),
    "Latin-1": (b"description: caf\xe9\n" + BENCHMARK.encode(), "1:17", "not UTF-8"),
    "NUL": (b"description: a\0b\n" + BENCHMARK.encode(), "1:15", "control character"),
    "bare variable in braces": (BENCHMARK + "    with: {size: ${x}}\n", "4:18", "needs quotes"),
    "bare variable in brackets": (BENCHMARK + "    tags: [${x}]\n", "4:12", "needs quotes"),
    "merging a list": (BENCHMARK + "    with: {<<: [1]}\n", "4:12", "only maps"),
    "over 4 MiB": (BENCHMARK + "#" * (4 << 20), "1:1", "4 MiB"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_place_and_fix(scripted, name):
    text, place, words = REFUSED[name]
    message = scripted.refuse(text)
    first = message.splitlines()[0]
    assert first.startswith(f"suite.yaml:{place}: error: ")
    assert words in first
    assert re.search(r"\| +\^+ \w", message)
    assert len(message) < 1000


def test_anchors_and_merge_keys_work(scripted):
    run = scripted.run("""
        vars:
          small: &small {size: 1kB, count: 1}
          named: &named {text: first, count: 2}
        benchmarks:
          - &base
            name: a
            workload: loop
            samples: 1
            with: *small
          - <<: *base
            name: b
            with: {size: 2kB, <<: [*small, *named]}
    """)
    a, b = (each["parameters"] for each in run.effective)
    assert (a["size"], a["count"]) == (1000, 1)
    assert (b["size"], b["count"], b["text"]) == (2000, 1, "first")


def test_words_that_yaml_takes_for_booleans_stay_text(scripted):
    ids = scripted.list(BENCHMARK + "    matrix: {text: [no, 'y', off, 1.10, 010]}\n")
    assert ids == ["a/text:no", "a/text:y", "a/text:off", "a/text:1.10", "a/text:010"]


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: f"---\n{text}...\n".encode(),
    ],
    ids=["BOM", "CRLF", "UTF-16", "UTF-16BE", "document markers"],
)
def test_files_as_editors_save_them(scripted, encode):
    assert scripted.list(encode(BENCHMARK + "    matrix: {text: [é, 🙂]}\n")) == [
        "a/text:é",
        "a/text:🙂",
    ]
    message = scripted.refuse(encode(BENCHMARK + "    with: {text: é, sise: 1}\n"))
    assert re.match(r"suite.yaml:[45]:21: error: loop has no parameter 'sise'", message)
