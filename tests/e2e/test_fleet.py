"""`ikbench fleet`, on runs that were gathered some other way than by --slurm."""

import json
import random
import re
import subprocess

import consumers
import pytest
from driver import one
from generated import Store, verdicts_of
from records import faults


@pytest.fixture
def store(ikbench):
    return Store(ikbench)


def test_a_healthy_fleet_passes(store):
    runs = store.add_fleet(1, 1.02, 0.97, 0.95)
    code, report, console = store.ask("fleet")
    assert (code, report["verdict"], report["bad_nodes"]) == (0, "PASS", [])
    assert [node["run"] for node in report["nodes"]] == runs
    assert [case["node"] for case in report["cases"]] == ["n1", "n2", "n3", "n4"]
    assert len(report["gates"]) == 8
    assert "4 of 4 nodes passed" in console
    assert not faults(store.driver)


def test_several_bad_nodes_do_not_hide_each_other(store, ikbench):
    store.add_fleet(1, 0.5, 1.01, 0.99, 0.8, 1, 1.02, 0.98, 1, 0.8)
    code, report, console = store.ask("fleet", "--report", "nodes=bad.txt")
    assert (code, report["bad_nodes"]) == (1, ["n2", "n5", "n10"])
    assert (ikbench.folder / "bad.txt").read_text() == "n2,n5,n10\n"
    assert "3 of 10 nodes are bad" in console
    assert "NodeName=n2,n5,n10" in console


def test_planted_faults_are_found_with_no_false_alarm(ikbench):
    store = Store(ikbench, cases=10)
    chance = random.Random(1)
    planted = {(f"n{chance.randrange(100)}", chance.randrange(10)) for _ in range(8)}
    for node in (f"n{number}" for number in range(100)):
        levels = [0.8 if (node, case) in planted else 1 for case in range(10)]
        store.add(node, *[level * chance.gauss(1, 0.02) for level in levels])
    _, report, _ = store.ask("fleet")
    flagged = {
        (each["node"], each["case"]) for each in report["gates"] if each["verdict"] != "PASS"
    }
    assert flagged == {(node, f"copy/size:{case + 1}KiB") for node, case in planted}


def test_only_like_hardware_is_compared(store):
    store.add_fleet(1, 1, 1, 1)
    for node in ("old1", "old2", "old3"):
        store.add(node, 0.5, cpu="An older CPU")
    assert store.ask("fleet")[0] == 0
    store.add("odd", 0.2, cpu="The only one of its kind")
    code, report, console = store.ask("fleet")
    assert (code, verdicts_of(report)["odd"], report["bad_nodes"]) == (3, "UNPROVEN", [])
    assert "0 siblings with like hardware" in console
    assert store.ask("fleet", "--allow-unproven")[0] == 0


def test_a_node_without_a_run_is_missing(store):
    store.add_fleet(1, 1, 1)
    code, report, console = store.ask("fleet", "--expect", "n1,n4")
    assert (code, verdicts_of(report)["n4"], report["bad_nodes"]) == (3, "NOT RUN", [])
    assert "n4: it has no run" in console
    code, report, _ = store.ask("fleet", "--expect", "n1", "--since", "1h", "--allow-missing", "1")
    assert (code, verdicts_of(report)) == (3, {"n1": "NOT RUN"})
    assert store.ask("fleet", "--expect", "n4", "--allow-missing", "1")[0] == 0
    assert store.ask("fleet", "--expect", "n4,n5", "--allow-missing", "1")[0] == 3


def test_an_earlier_nights_pass_does_not_stand_in_for_tonights(store):
    store.add_fleet(1, 1, 1, 1)
    for node in ("n1", "n2", "n3"):
        store.add(node, 1, night=1)
    code, report, _ = store.ask("fleet")
    assert (code, verdicts_of(report)["n4"]) == (3, "NOT RUN")
    runs = [store.add(node, 1, night=2) for node in ("n1", "n2", "n3")] + [store.add("n4", 1)]
    assert store.ask("fleet", *runs)[0] == 3
    assert store.ask("fleet", *runs, "--since", "2026-01-02")[0] == 3
    assert store.ask("fleet", *runs, "--since", "2025-12-31")[0] == 0


def test_an_edited_record_makes_its_node_an_error(store):
    store.add_fleet(1, 1, 1, 0.5)
    (file,) = [
        each for each in store.folder.glob("*/*.json") if " 12500000000," in each.read_text()
    ]
    file.write_text(file.read_text().replace(" 12500000000,", " 25000000000,"))
    code, report, _ = store.ask("fleet")
    assert (code, verdicts_of(report)["n4"]) == (4, "ERROR")
    assert report["bad_nodes"] == []


@pytest.mark.parametrize(("bad_nights", "doubt"), [(1, True), (2, True), (5, False)])
def test_a_bad_node_is_told_since_when_and_with_what_change(store, bad_nights, doubt):
    for night in range(10 + bad_nights):
        for node in ("n1", "n2", "n3"):
            is_bad = node == "n2" and night >= 10
            store.add(node, 0.5 if is_bad else 1, night=night, kernel="6.8" if is_bad else "6.1")
    _, report, console = store.ask("fleet")
    (since,) = report["nodes"][1]["since"]
    assert "fell from 25.0 GB/s to 12.5 GB/s (-50.0%) on 2026-01-11" in since
    assert "the kernel was 6.1, is 6.8" in since
    assert ("too recent" in since) == doubt
    assert since in console


def test_exports_of_real_runs_are_judged_together(ikbench):
    gate = {"outlier": {"metric": "items", "across": "node", "tolerance": "10%"}}
    metrics = {"items": {"unit": "count", "better": "higher"}}
    suite = one(
        "command", with_={"run": "cat out.json", "metrics": metrics}, samples=6, gates=[gate]
    )
    for node, items in (("a", 100), ("b", 101), ("c", 50)):
        ikbench.write("out.json", json.dumps({"items": items}))
        run = ikbench.run(suite, "--label", f"node={node}", "--export", f"out/{node}")
        # Alone, a node has nothing to be compared with.
        assert (run.code, run.gates) == (0, [])
    done = ikbench.call("fleet", "out/a", "out/b", "out/c", "--report", "json=-")
    assert (done.returncode, json.loads(done.stdout)["bad_nodes"]) == (1, ["c"])


@pytest.mark.parametrize("kind", ["junit", "markdown", "csv", "prometheus", "bencher", "gbench"])
def test_every_other_report_tells_the_nodes_apart(store, ikbench, kind):
    store.add_fleet(1, 1, 0.5)
    done = ikbench.call("fleet", "--report", f"{kind}=-")
    assert done.returncode == 1
    assert all(f"n{number}: copy/size:1KiB" in done.stdout for number in (1, 2, 3))


def test_prometheus_has_the_node_as_a_label(store, ikbench):
    store.add_fleet(1, 1, 1, 0.5)
    text = ikbench.call("fleet", "--expect=n5", "--report=prometheus=-").stdout
    command = [consumers.program("promtool"), "check", "metrics"]
    assert subprocess.run(command, input=text, text=True, check=False).returncode == 0

    def by_node(name, labels=""):
        pattern = rf'^ikbench_{name}{{.*,node="(\w+)".*{labels}.*}} (\S+)$'
        return {node: float(value) for node, value in re.findall(pattern, text, re.MULTILINE)}

    assert by_node("node_bad") == {"n1": 0, "n2": 0, "n3": 0, "n4": 1, "n5": 0}
    assert by_node("node_verdict", "NOT RUN") == {"n5": 1}
    assert by_node("gate_verdict", "FAIL") == {"n4": 1}
    assert by_node("node_end_timestamp_seconds")["n1"] == 1767232800  # 2026-01-01 02:00
    rates = by_node("value_bytes_per_second", 'case_id="copy/size:1KiB",metric="bandwidth"')
    assert rates == {"n1": 25e9, "n2": 25e9, "n3": 25e9, "n4": 12.5e9}

    own = ikbench.call("report", store.add("n7", 1), "--report=prometheus=-").stdout
    assert {'node="n7"' in line for line in own.splitlines() if line[0] != "#"} == {True}


def test_runs_that_make_no_fleet_are_refused(store, ikbench):
    ikbench.run(one("command", with_={"run": ["true"]}, samples=1))
    for words in (["fleet"], ["fleet", "latest"]):
        done = ikbench.call(*words)
        assert done.returncode == 2
        assert "--label node=NAME" in done.stderr
    done = ikbench.call("fleet", store.add("n1", 1), store.add("n1", 1, night=1))
    assert done.returncode == 2
    assert "two runs are of the node n1" in done.stderr


@pytest.mark.parametrize("narrowing", ["--filter=^a", "--filter=a|n:1", "--tag=some"])
def test_a_node_that_ran_less_than_the_others_does_not_pass(ikbench, narrowing):
    suite = one("command", with_={"run": ["true"]}, samples=1, tags=["some"])
    more = {"name": "b", "tags": [], "with": {"run": ["true", "${n}"]}, "matrix": {"n": [1, 2]}}
    suite["benchmarks"].append(suite["benchmarks"][0] | more)
    ikbench.run(suite, "--label=node=n1")
    ikbench.run(suite, "--label=node=n2", narrowing)
    done = ikbench.call("fleet")
    assert (done.returncode, "it left out b" in done.stdout) == (3, True)


def test_a_later_run_of_another_suite_does_not_take_the_fleets_place(store, ikbench):
    store.add_fleet(1, 1, 0.5)
    ikbench.run(one("command", with_={"run": ["true"]}, samples=1), "--label=node=n3")
    done = ikbench.call("fleet")
    assert (done.returncode, "choose one with --suite" in done.stderr) == (2, True)
    assert store.ask("fleet", "--suite=generated")[0] == 1
    assert ikbench.call("fleet", "--suite=generated", "--expect=").returncode == 2
    assert "cannot be a node's name" in ikbench.call("run", "quick", "--label=node=a,b").stderr
