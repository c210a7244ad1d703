"""`ikbench evidence verify` and `show`."""

import copy
import json
import os
import shutil

import pytest
from driver import ROOT
from records import artifact, evidence, faults, foreign, listed, put, rich_suite, seal, stored

KINDS = json.loads((ROOT / "schemas/evidence.v2.json").read_text())["properties"]["kind"]["enum"]


def changed_copies(value):
    """The value with each of its leaves changed, and each of its members removed, in turn."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            for inner in changed_copies(value[key]):
                edited = copy.copy(value)
                edited[key] = inner
                yield edited
            edited = copy.copy(value)
            del edited[key]
            yield edited
    elif isinstance(value, bool) or value is None:
        yield not value
    elif isinstance(value, str):
        yield value + " "
    else:
        yield value * (1 + 2**-51) if isinstance(value, float) else value + 1


def test_every_change_to_every_record_is_found(scripted):
    scripted.run(rich_suite(1))
    edits = [each for record in stored(scripted) for each in changed_copies(record)]
    names = [scripted.write(f"edits/{n}.json", json.dumps(each)) for n, each in enumerate(edits)]
    found = faults(scripted, *names, "--no-artifacts")
    assert len(found) == len(edits) > 500
    assert all("has been edited" in each or "no evidence record" in each for each in found)


def test_every_byte_of_an_artifact_is_vouched_for(scripted):
    run = scripted.run(rich_suite(1))
    log = run.runs / run.case["evidence_id"] / "log.txt"
    good = log.read_bytes()
    flipped = [good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :] for at in range(len(good))]
    for bad in [*flipped, good + b"\n", good[:-1]]:
        log.write_bytes(bad)
        (fault,) = faults(scripted, "latest")
        assert "'log.txt' has been changed" in fault
    log.unlink()
    assert "'log.txt' is missing" in faults(scripted)[0]
    assert faults(scripted, "--no-artifacts") == []


@pytest.mark.parametrize(
    "save",
    [
        lambda record: json.dumps(record, indent="\t", sort_keys=True).encode(),
        lambda record: json.dumps(record, indent=4).replace("\n", "\r\n").encode(),
        lambda record: json.dumps(record, ensure_ascii=False).encode("utf-8-sig"),
    ],
)
def test_saving_a_record_in_another_way_is_no_edit(scripted, save):
    run = scripted.run(rich_suite(), "--label", "who=Zoë")
    for file in run.runs.glob("ev_*/evidence.json"):
        file.write_bytes(save(json.loads(file.read_text())))
    assert faults(scripted) == []
    assert scripted.call("report").returncode == 0


def test_a_run_is_verified_with_all_that_it_cites(scripted):
    first, second = scripted.run(rich_suite()), scripted.run(rich_suite())
    assert scripted.call("baseline", "set", "old", first.report["run"]).returncode == 0
    _, report = evidence(scripted, "verify", first.report["run"][3:12])
    assert (report["records"], report["artifacts"]) == (8, 4)
    child = first.record(first.report["run"])["data"]["children"][0]
    shutil.rmtree(first.runs / child)
    for reference in ([first.report["run"]], ["old"], []):
        (fault,) = faults(scripted, *reference)
        assert f"it cites {child}, which is missing" in fault
    assert faults(scripted, second.report["run"]) == []


def test_a_record_put_in_another_s_place_is_found(scripted):
    run = scripted.run(rich_suite())
    one, other = (run.runs / case["evidence_id"] / "evidence.json" for case in run.report["cases"])
    shutil.copy(one, other)
    assert faults(scripted) == [
        f"{other.relative_to(scripted.folder)}: it has been edited: it holds another record"
    ]


def test_an_export_verifies_alone_and_brings_its_artifacts_to_a_baseline(scripted):
    run = scripted.run(rich_suite(), "--export", "out")
    shutil.rmtree(run.runs)
    before = sorted((scripted.folder / "out").rglob("*"))
    for reference in ("out", "out/evidence", f"out/evidence/{run.report['run']}.json"):
        code, report = evidence(scripted, "verify", reference)
        assert (code, report["records"], report["artifacts"]) == (0, 8, 4)
    assert len(listed(scripted, "out")) == 8
    assert sorted((scripted.folder / "out").rglob("*")) == before
    assert scripted.call("baseline", "set", "kept", "out").returncode == 0
    assert evidence(scripted, "verify")[1]["artifacts"] == 4
    next((scripted.folder / "out").rglob("step.csv")).write_text("a,c\n")
    assert "'step.csv' has been changed" in faults(scripted, "out")[0]


def test_an_export_that_was_cut_short_does_not_verify(scripted):
    run = scripted.run(rich_suite(), "--export", "out")
    (scripted.folder / f"out/evidence/{run.report['run']}.json").unlink()
    assert "lacks a sound manifest" in faults(scripted, "out")[0]


def test_another_tool_s_records_are_read_whatever_their_kind(ikbench):
    records = [foreign(kind=kind) for kind in KINDS]
    records += [foreign(kind=kind, schema="inferkit.evidence.v1") for kind in KINDS[:10]]
    for record in records:
        put(ikbench, record)
    code, report = evidence(ikbench, "verify")
    assert (code, report["records"], report["notices"]) == (0, 34, [])
    assert len(listed(ikbench, "--gpu", "some gpu", "--model", "org/")) == 34
    ikbench.write("lone.json", json.dumps(records[-1]))
    shown = ikbench.call("evidence", "show", "lone.json").stdout
    for words in ("inferkit.evidence.v1", "12.5 tok/s", "9223372036854775783", "décodé"):
        assert words in shown
    assert evidence(ikbench, "show", "lone.json") == (0, records[-1])


def test_what_a_newer_tool_adds_is_a_notice_and_in_our_own_record_a_fault(ikbench):
    usual = foreign()
    newer = {"kind": "hologram", "identity": usual["identity"] | {"cpu": {"name": "x"}}}
    inputs = [artifact("/dev/zero", b"", role="input")]
    put(ikbench, foreign(**newer, artifacts=inputs))
    code, report = evidence(ikbench, "verify")
    notices = " ".join(each["message"] for each in report["notices"])
    assert code == 0
    for words in ('kind "hologram" is unknown', "identity.cpu is an unknown key", "not checked"):
        assert words in notices
    ours = put(ikbench, foreign(**newer, provenance=usual["provenance"] | {"tool": "ikbench"}))
    assert any("identity.cpu is an unknown key" in each for each in faults(ikbench, ours))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"schema": "inferencekit.evidence.v9"}, "schema is"),
        ({"metrics": [{"name": "a", "value": "1", "unit": "", "stat": ""}]}, "metrics[0].value"),
        ({"summary": "é" * 601}, "summary is too long"),
        ({"claim_class": "hoped"}, "claim_class"),
        ({"artifacts": [{"path": 1}]}, "artifacts[0]"),
        ({"provenance": []}, "provenance is no object"),
        ({"kind": "manifest", "data": {"parts": ["ev_" + "1" * 64]}}, "which is missing"),
    ],
)
def test_a_sound_id_does_not_excuse_a_broken_record(ikbench, change, words):
    file = put(ikbench, foreign(**change))
    assert words in faults(ikbench)[0]
    assert len(listed(ikbench)) == 1
    assert ikbench.call("evidence", "show", file).returncode == 0


def test_an_artifact_outside_its_folder_is_never_opened(ikbench):
    outside = ikbench.write("outside.txt", b"x")
    for path in ("../../outside.txt", str(outside), "link", "linked/outside.txt", "a/../../b"):
        folder = put(ikbench, foreign(artifacts=[artifact(path, b"x")])).parent
        (folder / "link").symlink_to(outside)
        (folder / "linked").symlink_to(ikbench.folder)
        (fault,) = faults(ikbench, folder)
        assert f"'{path}' lies outside the record's folder" in fault
    folder = put(ikbench, foreign(artifacts=[artifact("in/a", b"x"), artifact("pipe", b"")])).parent
    ikbench.write(f"runs/{folder.name}/in/a", b"x")
    os.mkfifo(folder / "pipe")
    (fault,) = faults(ikbench, folder)
    assert "'pipe' is not a plain file" in fault


def test_an_ambiguous_prefix_lists_its_matches(ikbench):
    seen = {}
    for number in range(100_000):
        record = seal({"summary": f"number {number}"})
        twin = seen.setdefault(record["evidence_id"][:9], record)
        if twin is not record:
            break
    for each in (record, twin):
        put(ikbench, each)
    done = ikbench.call("evidence", "show", record["evidence_id"][3:9])
    assert done.returncode == 2
    for each in (record, twin):
        assert f"{each['evidence_id']} ({each['summary']})" in done.stderr


def test_an_edited_record_is_not_shown_and_nothing_is_no_pass(ikbench):
    assert ikbench.call("evidence", "verify").returncode == 2
    record = foreign(summary="\x1b[2Jtrue")
    file = put(ikbench, record)
    for command in (["show", file], ["list"]):
        shown = ikbench.call("evidence", *command).stdout
        assert "[2Jtrue" in shown and "\x1b" not in shown
    put(ikbench, record | {"summary": "false"})
    done = ikbench.call("evidence", "show", file)
    assert (done.returncode, done.stdout) == (1, "")
    assert "has been edited" in done.stderr
