"""Stored records against schemas/evidence.v2.json, and their ids against Python's own hash."""

import hashlib
import json
import subprocess

import jsonschema
import pytest
from driver import BUILD, ROOT

SCHEMA = json.loads((ROOT / "schemas" / "evidence.v2.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
IDENTITY_KEYS = [
    (part, key)
    for part in SCHEMA["properties"]["identity"]["properties"]
    for key in SCHEMA["definitions"][part]["properties"]
]


@pytest.fixture
def store(tmp_path):
    """Gives the record as it was stored, or None if the draft was refused."""

    def store_draft(kind="benchmark", **draft):
        done = subprocess.run(
            [BUILD / "tests" / "evidence" / "store_draft", tmp_path],
            input=json.dumps({"kind": kind, **draft}),
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            assert done.stderr.startswith("a record's identity"), done.stderr
            return None
        return json.loads((tmp_path / done.stdout.strip() / "evidence.json").read_bytes())

    return store_draft


def test_the_schema_is_draft_07():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_every_kind_of_record_fits_the_schema(store):
    for kind in SCHEMA["properties"]["kind"]["enum"]:
        VALIDATOR.validate(store(kind))


def test_the_id_can_be_recomputed_from_the_file(store):
    record = store(data={"seed": 2**63 - 1, "long": 10**30 + 1, "whole": 3.0, "é": "µs\n"})
    assert record["data"]["long"] == 10**30 + 1
    stated = record.pop("evidence_id")
    canonical = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert stated == "ev_" + hashlib.sha256(canonical.encode()).hexdigest()


def test_the_schema_wants_every_key_and_no_other(store):
    record = store()
    for part in (record, record["provenance"], record["coverage"], *record["identity"].values()):
        for key in list(part):
            value = part.pop(key)
            assert not VALIDATOR.is_valid(record), key
            part[key] = value
        part["extra"] = 1
        assert not VALIDATOR.is_valid(record)
        del part["extra"]
    VALIDATOR.validate(record)


def test_the_store_and_the_schema_allow_the_same_identities(store):
    values = [0, 2, 0.5, True, [1, 2], [-0.5], "locked", "load", "warm", "tts"]
    values += [{"max_fail": 0}, {"name": "fixed"}, {"sha256": "a"}, {"name": "n", "sha256": "a"}]
    blank = store()
    for part, key in IDENTITY_KEYS:
        accepted = 0
        for value in values:
            identity = blank["identity"] | {part: blank["identity"][part] | {key: value}}
            record = store(identity=identity)
            allowed = VALIDATOR.is_valid(blank | {"identity": identity})
            assert (record is not None) == allowed, (part, key, value)
            if record:
                VALIDATOR.validate(record)
                accepted += 1
        assert accepted, (part, key)
