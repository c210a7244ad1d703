"""What a run leaves in the store."""

import hashlib
import json
import resource

import jsonschema
import pytest
from driver import ROOT, one

VALIDATOR = jsonschema.Draft7Validator(json.loads((ROOT / "schemas/evidence.v2.json").read_text()))


def stored_text(driver):
    return "".join(path.read_text() for path in driver.folder.glob("runs/**/*") if path.is_file())


def test_the_manifest_vouches_for_every_record_of_the_run(scripted):
    result = {"children": [{"name": "step"}], "metrics": {"latency": {"ramp": 1000}}}
    suite = one(matrix={"fault": ["none", "skip", "crash"]}, samples=6, gates=["time < 1s"])
    suite["benchmarks"].append({"name": "b", "workload": "stream", "with": {"result": result}})
    run = scripted.run(suite, "--label", "node=n17")
    manifest = run.record(run.report["run"])
    data = manifest["data"]
    cited = [data["environment"], data["plan"], *data["cases"], *data["children"], *data["gates"]]

    assert {path.name for path in run.runs.glob("ev_*")} == {manifest["evidence_id"], *cited}
    assert data["cases"] == [case["evidence_id"] for case in run.report["cases"]]
    assert (data["verdict"], data["exit_code"], data["labels"]) == ("ERROR", 4, {"node": "n17"})
    records = [*map(run.record, cited), manifest]
    assert [record["kind"] for record in records] == [
        "environment",
        "manifest",
        *["benchmark"] * 3,
        *["serve_benchmark"] * 2,
        "gates",
        "manifest",
    ]
    for record in records:
        VALIDATOR.validate(record)
    for record in records[2:]:
        assert [record["data"]["environment"], record["data"]["plan"]] == cited[:2]
    assert list((run.runs / ".staging").iterdir()) == []


def test_an_id_is_the_hash_of_its_record(scripted):
    run = scripted.run(one("facts", with_={"result": {"metrics": {"items": 3}}}))
    record = run.record(run.case["evidence_id"])
    claimed = record.pop("evidence_id")
    canonical = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert claimed == "ev_" + hashlib.sha256(canonical.encode()).hexdigest()


def test_the_plan_holds_the_gates_places_and_differs_from_run_to_run(scripted):
    suite = """
        benchmarks: [{name: a, workload: facts}]
        gates:
          - benchmark: a
            check: items > 0
    """
    runs = [scripted.run(suite), scripted.run(suite)]
    first, second = (run.record(run.data(run.case)["plan"])["data"] for run in runs)
    assert first["nonce"] != second["nonce"]
    assert runs[0].gates[0]["source"] == {"file": "suite.yaml", "line": 4, "column": 12}
    assert first["gates"] == second["gates"]


def test_secrets_and_commands_stay_out_of_records_and_reports(scripted):
    scripted.env |= {"HF_TOKEN": "hf_s3cr3tvalue", "PLAIN": "plain-but-read", "HOME": "/home/ada"}
    said = "hf_s3cr3tvalue in /home/ada/models"
    result = {"artifacts": {"log.txt": said}, "limitations": [said], "error": "${env.PLAIN}"}
    suite = one("facts", with_={"result": result})
    suite["benchmarks"].append(
        {"name": "b", "workload": "command", "samples": 1, "with": {"run": "true --private-words"}}
    )
    run = scripted.run(suite, "--label", "api_key=abcdef123456")
    everything = stored_text(scripted) + json.dumps(run.report) + run.console
    for secret in ("s3cr3t", "/home/ada", "private-words", "abcdef123456", "plain-but-read"):
        assert secret not in everything
    record = run.record(run.cases["a"]["evidence_id"])
    log = (run.runs / record["evidence_id"] / "log.txt").read_bytes()
    assert log == b"${env.HF_TOKEN} in ~/models"
    assert record["artifacts"][0]["sha256"].endswith(hashlib.sha256(log).hexdigest())


def test_an_artifact_too_long_for_memory_is_redacted_hashed_and_exported(scripted):
    scripted.env["HF_TOKEN"] = "hf_s3cr3tvalue"
    result = {"long_artifact": {"line": "a hf_s3cr3tvalue", "times": 200_000}}
    run = scripted.run(one("facts", with_={"result": result}), "--export", "out")
    assert run.code == 0, run.console
    for store in (run.runs, scripted.folder / "out/evidence"):
        kept = (store / run.case["evidence_id"] / "long.txt").read_bytes()
        assert kept == b"a **************\n" * 200_000
    assert scripted.call("evidence", "verify", "out").returncode == 0
    assert not list(run.runs.glob(".scratch*"))


def test_redaction_leaves_case_ids_alone(scripted):
    suite = one(with_={"text": "${key}${token}"}, matrix={"key": ["x", "y"], "token": ["z"]})
    assert list(scripted.run(suite).cases) == scripted.list(suite)


def test_the_store_is_the_option_then_the_variable_then_runs(scripted):
    scripted.env["IKBENCH_RUNS_DIR"] = "from/variable"
    for folder, args in [("from/variable", []), ("given", ["--runs-dir", "given"])]:
        run = scripted.run(one("facts"), *args)
        assert (scripted.folder / folder / run.report["run"] / "evidence.json").exists()
    assert not (scripted.folder / "runs").exists()


@pytest.mark.parametrize("folder", ["suite.yaml", "suite.yaml/runs", "/proc/runs"])
def test_a_store_that_cannot_be_written_is_refused(scripted, folder):
    assert "--runs-dir" in scripted.refuse(one("facts"), "--runs-dir", folder)


def test_a_record_that_cannot_be_written_is_exit_4_and_leaves_no_part(scripted):
    suite = one(with_={"times": [0.00123456789]}, samples=5000, gates=["time < 1s"])
    run = scripted.run(
        suite, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
    )
    assert (run.code, run.verdicts, run.case["evidence_id"]) == (4, ["PASS"], None)
    assert "File too large" in run.console
    assert run.record(run.report["run"])["coverage"]["missing"] == ["1 unwritten record"]
    assert list((run.runs / ".staging").iterdir()) == []


def test_secrets_that_a_program_echoes_are_redacted(scripted):
    scripted.env["PRIVATE_KEY"] = "first-s3cr3t-line\nsecond-s3cr3t-line"
    script = 'echo "$PRIVATE_KEY" $HF_TOKEN $0 $1 >&2; exit 1'
    with_ = {"run": ["sh", "-c", script, "${api_key}", "${url}"], "env": {"HF_TOKEN": "s3cr3t-env"}}
    suite = one("command", with_=with_, matrix={"url": ["https://ada:s3cr3t@host/x"]})
    run = scripted.run(suite, "--set", "api_key=s3cr3t-set")
    assert "${env.PRIVATE_KEY}" in run.case["reason"]
    assert "s3cr3t" not in stored_text(scripted) + run.console


@pytest.mark.parametrize("word", ["bandwidth", "UNPROVEN", "long_name", "long_value"])
def test_redaction_changes_no_verdict_and_no_id(scripted, word):
    scripted.env["WORD"] = word
    gates = [{"check": "bandwidth > 1TB/s", "optional": True}, "time < 2ms"]
    with_ = {"text": "${env.WORD} ${long_name}", "times": [0.001, 0.003]}
    run = scripted.run(
        one(with_=with_, matrix={"long_name": ["long_value"]}, samples=6, gates=gates)
    )
    assert (run.case["id"], run.verdicts) == ("a/long_name:long_value", ["FAIL", "UNPROVEN"])


def test_ids_that_redaction_would_make_equal_are_refused(scripted):
    suite = one(matrix={"text": ["--cache-key=lru", "--cache-key=fifo"]})
    assert "two cases have the id" in scripted.refuse(suite)


def test_a_password_on_a_case_that_was_left_out_is_not_recorded(ikbench):
    matrix = {"url": ["a", "http://bob:hunter2secret@host/"]}
    suite = one("command", with_={"run": ["true", "${url}"]}, matrix=matrix, samples=1)
    assert ikbench.run(suite, "--filter", "url:a$").code == 0
    assert not any("hunter2" in file.read_text() for file in ikbench.folder.glob("runs/*/*.json"))


def test_a_programs_key_is_hidden_where_it_prints_it(ikbench):
    script = 'echo "refused $2" >&2; exit 1'
    run = ikbench.run(
        one("command", with_={"run": ["sh", "-c", script, "sh", "--api-key", "hunter2secret"]})
    )
    assert "refused [redacted]" in run.case["reason"]
