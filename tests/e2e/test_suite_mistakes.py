"""A mistake in a suite is refused before anything runs."""

import pytest
from driver import one

BENCHMARK = "benchmarks:\n  - name: a\n    workload: loop\n"


def test_independent_mistakes_come_at_once_like_a_compilers(scripted):
    message = scripted.refuse("""
        benchmarks:
          - name: a
            workload: loop
            matrix:
              sise: [1MB]
            sample: 3
          - name: b
            workload: loop
        gates:
          - benchmark: b
            check: time <= 5GB/s
    """)
    assert message == (
        "suite.yaml:5:7: error: loop has no parameter 'sise', and nothing uses ${sise}\n"
        "    5 |       sise: [1MB]\n"
        "      |       ^^^^ did you mean 'size'?\n"
        "suite.yaml:6:5: error: a benchmark has no key 'sample'\n"
        "    6 |     sample: 3\n"
        "      |     ^^^^^^ did you mean 'samples'?\n"
        "suite.yaml:11:20: error: '5GB/s' is a bandwidth, and cannot be compared with 'time', "
        "which is a time\n"
        "   11 |     check: time <= 5GB/s\n"
        "      |                    ^^^^^ write a time such as 200ms\n"
    )


def up_to(last):
    return {"from": 1, "to": last, "step": 1}


MISTAKES = [
    ({"benchmark": []}, "did you mean 'benchmarks'?"),
    (one() | {"version": 2}, "version 1"),
    ({"name": "x"}, "no benchmarks"),
    ({"benchmarks": one()["benchmarks"] * 2}, "already a benchmark 'a'"),
    (one("lop"), "did you mean 'loop'?"),
    (one("command"), "needs the parameter 'run'"),
    (one(with_={"size": "3ms"}), "is a time, but a size is needed"),
    (one(with_={"size": "1,5GiB"}), "with a point"),
    (one(with_={"size": "-1"}), "size"),
    (one(with_={"pause": 5}), "needs a unit"),
    (one(with_={"limit": "5Gb/s"}), "bits or bytes"),
    (one(with_={"limit": "5Gbps"}), "bits or bytes"),
    (one(with_={"rate": "4k"}), "for sizes only"),
    (one(with_={"count": 2_000_000}), "count"),
    (one(with_={"fault": "crsh"}), "did you mean 'crash'?"),
    (one(with_={"times": []}), "there must be a time to report"),
    (one(with_={"env": {"A": None}}), "null"),
    (one(with_={"run": "a | b"}), "no shell runs this command"),
    (one(with_={"path": "~/x"}), "${env.HOME}"),
    (one(with_={"text": "${nope}"}), "there is no variable 'nope'"),
    (one(with_={"text": "${env.IKBENCH_TEST_UNSET}"}), "IKBENCH_TEST_UNSET is not set"),
    (one(with_={"text": "${x}"}) | {"vars": {"x": "${y}", "y": "${x}"}}, "x -> y -> x"),
    (one(with_={"size": 1}, matrix={"size": [2]}), "both `with` and `matrix`"),
    (one(matrix={"size": []}), "has no values"),
    (one(matrix={"size": ["1KiB", 1024]}), "1KiB twice"),
    (one(matrix={"size": {"from": 1, "to": 8}}), "either `times` or `step`"),
    (one(matrix={"size": {"from": 1, "to": 8, "times": 1}}), "above 1"),
    (one(matrix={"size": {"from": 8, "to": 1, "times": 2}}), "below `from`"),
    (one(matrix={"size": up_to(10**15)}), "100,000 cases"),
    (one(matrix={"count": up_to(1000), "size": up_to(101)}), "101,000 cases"),
    (one(matrix={"count": [1]}, exclude=[{"count": 2}]), "excludes no case"),
    (one(matrix={"count": [1]}, exclude=[{"count": 1}]), "every case is excluded"),
    (one(matrix={"count": [1]}, extra=[{"count": 1}]), "already a case a/count:1"),
    (one(matrix={"text": ["x" * 5000]}), "4096 bytes"),
    (one(samples=0), "samples"),
    (one(timeout=10), "needs a unit"),
    (one("facts", samples=6), "`samples` means nothing to facts"),
    (one() | {"defaults": {"with": {"sise": 1}}}, "did you mean 'size'?"),
    (one(gates=[{"outlier": {"metric": "time"}}]), "needs a `metric`, an `across`"),
    (
        one(gates=[{"outlier": {"metric": "time", "across": "nod", "tolerance": "5%"}}]),
        "did you mean 'node'?",
    ),
    (one(gates=[{"name": "x"}]), "has no check"),
    (one(gates=[{"benchmark": "b", "check": "time < 1s"}]), "no benchmark 'b'"),
    (one(gates=[{"check": "time < 1s", "where": {"size": "2MB"}}]), "selects no case"),
    (one(gates=[{"check": "time < 1s", "any": "sise"}]), "did you mean 'size'?"),
    (one(gates=[{"check": "time < 1s", "confidence": "99%"}]), "write 95%"),
    (one(gates=["time.p95 < 1s"]), "mean of a batch"),
    (
        one(
            extra=[{"count": 1, "size": 1}, {"count": 2, "size": 2}],
            gates=[{"check": "time < 1s", "where": {"count": 1, "size": 2}}],
        ),
        "none has these values together",
    ),
]


@pytest.mark.parametrize(("suite", "words"), MISTAKES, ids=[words for _, words in MISTAKES])
def test_refused(scripted, suite, words):
    message = scripted.refuse(suite)
    assert message.startswith("suite.yaml:")
    assert words in message


def test_a_mistake_is_placed_in_the_file_that_holds_it(scripted):
    scripted.write("parts/sizes.yaml", "vars:\n  size: 1 furlong\n")
    message = scripted.refuse(
        f"include: parts/sizes.yaml\n{BENCHMARK}    with:\n      size: ${{size}}"
    )
    assert message.startswith("parts/sizes.yaml:2:9: error: ")
    assert "suite.yaml:6:13" in message


def test_a_mistake_repeated_by_a_matrix_is_told_once(scripted):
    suite = one(with_={"size": "${n} furlong", "pause": 5}, matrix={"n": up_to(1000)})
    assert scripted.refuse(suite).count("needs a unit") == 1
    suite["benchmarks"][0]["with"].pop("pause")
    assert len(scripted.refuse(suite)) < 10_000


def test_includes_must_exist_and_end(scripted):
    assert "gone.yaml" in scripted.refuse(one() | {"include": ["gone.yaml"]})
    scripted.write("back.yaml", "include: suite.yaml")
    assert "includes itself" in scripted.refuse(one() | {"include": ["back.yaml"]})
    for level in range(20):
        scripted.write(f"{level}.yaml", f"include: {level + 1}.yaml")
    assert "16 levels" in scripted.refuse(one() | {"include": ["0.yaml"]})


def test_variables_cannot_expand_without_end(scripted):
    variables = {"v0": "x" * 100} | {f"v{n}": f"${{v{n - 1}}}" * 10 for n in range(1, 12)}
    assert "limit of 64 MiB" in scripted.refuse(one(with_={"text": "${v11}"}) | {"vars": variables})


def test_discovery_does_not_start_for_a_broken_suite(scripted):
    with_ = {"unit": "all", "fault": "throw", "at": "discover", "pid_file": "pids"}
    scripted.refuse(one(with_=with_, gates=["tme < 1s"]))
    assert not (scripted.folder / "pids").exists()
