"""Values that stay out of records, and baselines that depend on them. All are made up."""

import base64
import hashlib
import json

import pytest
from driver import one

REGRESSION = {"regression": {"metric": "time", "tolerance": "50%", "noise": "10%"}}


def everything(run):
    records = "".join(file.read_text() for file in run.runs.glob("ev_*/*"))
    return records + run.console + json.dumps(run.report)


def failing(script, *arguments, **keys):
    run = ["sh", "-c", script + " >&2; exit 1", "sh", *arguments]
    return one("command", with_={"run": run}, **keys)


def gated(with_=None, **keys):
    return one("command", [REGRESSION], with_={"run": ["true"], **(with_ or {})}, samples=1, **keys)


def objection(run):
    """Why the baseline does not apply, or nothing if it does."""
    (gate,) = run.gates
    return gate["reason"] if gate["verdict"] == "NOT RUN" else ""


@pytest.mark.parametrize("rest", [",x" * 495, " x" * 490, " x" * 485 + "\nlast words"])
def test_a_cut_in_stderr_leaves_no_part_of_a_secret(ikbench, rest):
    said = "x" * 100 + " password: madeup-zq7zq7zq7" + rest
    run = ikbench.run(failing('printf %s "$1"', said))
    assert "its stderr ends: …" in run.case["reason"]
    assert "zq7" not in everything(run)


@pytest.mark.parametrize(("written", "sent"), [("pw1", "pw1"), ("made%40up-zq7", "made@up-zq7")])
def test_the_password_of_a_url_is_hidden_in_base64(ikbench, written, sent):
    encoded = base64.b64encode(f"carol:{sent}".encode()).decode()
    run = ikbench.run(failing(f"echo refused {encoded}", f"http://carol:{written}@127.0.0.1/"))
    assert run.case["reason"].endswith("refused [redacted]")


def test_an_axis_with_a_credential_is_hidden_and_one_with_settings_is_not(ikbench):
    matrix = {"db_password": ["madeup-zq7"], "cache_key": ["sequential", "scattered"]}
    suite = failing('echo "$1"', "${db_password}", "${cache_key}", matrix=matrix)
    run = ikbench.run(suite, "--filter", "sequential")
    assert list(run.cases) == ["a/db_password:[redacted]/cache_key:sequential"]
    assert "zq7" not in everything(run)


@pytest.mark.parametrize(
    "suite",
    [
        gated({"env": {"THREADS": "${env.AMOUNT}"}}),
        gated({"run": ["true", "${n}"]}, matrix={"n": ["${env.AMOUNT}"]}),
        one(
            "memory",
            [{"regression": {"metric": "bandwidth", "tolerance": "50%", "noise": "10%"}}],
            with_={"op": "read", "size": "${env.AMOUNT}KiB"},
            samples=1,
        ),
    ],
)
def test_a_baseline_needs_the_same_value_from_the_environment(ikbench, suite):
    ikbench.env["AMOUNT"] = "64"
    ikbench.run(suite)
    ikbench.env["AMOUNT"] = "32"
    run = ikbench.run(suite, "--baseline", "latest")
    assert "had another value" in objection(run)
    assert run.code == 3
    # The newest run is passed over for the one before it.
    ikbench.env["AMOUNT"] = "64"
    assert objection(ikbench.run(suite, "--baseline", "last:1")) == ""
    assert not (run.runs / ".digest-key").exists()


def test_a_baseline_needs_the_same_value_behind_redaction(ikbench):
    def run(policy, *args):
        suite = gated({"run": ["true", "${flag}"]}, matrix={"flag": [f"--cache-key={policy}"]})
        return ikbench.run(suite, *args)

    run("zq7a")
    assert objection(run("zq7a", "--baseline", "latest")) == ""
    last = run("zq7b", "--baseline", "latest")
    assert "flag had another value" in objection(last)
    assert "zq7" not in everything(last)


def test_a_secret_is_compared_only_under_one_key_that_no_record_holds(ikbench):
    suite = gated({"env": {"MODEL": "${env.PRIVATE_MODEL}"}})
    ikbench.env["PRIVATE_MODEL"] = "zq7"
    first = ikbench.run(suite, "--export", "first")
    for hidden in (hashlib.sha256(b'"zq7"').hexdigest(), (first.runs / ".digest-key").read_text()):
        assert hidden not in everything(first)
    elsewhere = ikbench.run(suite, "--runs-dir", "other", "--baseline", "first")
    assert "IKBENCH_DIGEST_KEY" in objection(elsewhere)

    ikbench.env["IKBENCH_DIGEST_KEY"] = "short"
    assert "IKBENCH_DIGEST_KEY" in ikbench.call("run", "suite.yaml").stderr
    ikbench.env["IKBENCH_DIGEST_KEY"] = "made-up-" * 4
    ikbench.run(suite, "--export", "second")
    assert objection(ikbench.run(suite, "--runs-dir", "other", "--baseline", "second")) == ""


def test_a_new_credential_keeps_the_baseline(ikbench):
    suite = gated({"env": {"HF_TOKEN": "${env.GIVEN_TOKEN}"}})
    ikbench.env["GIVEN_TOKEN"] = "made-up-first"
    ikbench.run(suite)
    ikbench.env["GIVEN_TOKEN"] = "made-up-second"
    assert objection(ikbench.run(suite, "--baseline", "latest")) == ""


def test_a_history_has_a_trend_for_each_hidden_value(ikbench):
    for amount in ("8", "16", "8"):
        ikbench.env["AMOUNT"] = amount
        ikbench.run(one("command", with_={"run": "true", "env": {"N": "${env.AMOUNT}"}}, samples=1))
    report = json.loads(ikbench.call("history", "suite.yaml", "--report", "json=-").stdout)
    assert [len(trend["points"]) for trend in report["trends"]] == [2, 1]


@pytest.mark.parametrize(("variable", "bad"), [("AMOUNT", ["c"]), ("PRIVATE_AMOUNT", ["c", "d"])])
def test_a_fleet_parts_nodes_whose_hidden_values_are_known_to_differ(ikbench, variable, bad):
    """Each node has a store, and so a key, of its own. Secrets then cannot be told apart."""
    gate = {"outlier": {"metric": "items", "across": "node", "tolerance": "10%"}}
    settings = {"run": "cat out.json", "env": {"N": "${env." + variable + "}"}}
    settings["metrics"] = {"items": {"unit": "count", "better": "higher"}}
    nodes = {"a": 100, "b": 101, "c": 50, "d": 20, "e": 100}
    for node, items in nodes.items():
        ikbench.env[variable] = "1" if node == "d" else "5"
        ikbench.write("out.json", json.dumps({"items": items}))
        suite = one("command", [gate], with_=settings, samples=6)
        ikbench.run(suite, f"--label=node={node}", f"--runs-dir=of-{node}", f"--export={node}")
    report = json.loads(ikbench.call("fleet", *nodes, "--report", "json=-").stdout)
    assert [gate["node"] for gate in report["gates"] if gate["verdict"] == "FAIL"] == bad


def test_a_size_from_the_environment_is_recorded_as_written(ikbench):
    ikbench.env["AMOUNT"] = "48KiB"
    run = ikbench.run(one("memory", with_={"op": "read", "size": "${env.AMOUNT}"}, samples=1))
    assert run.effective[0]["size"] == "${env.AMOUNT}"
