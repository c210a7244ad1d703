"""The `tensor_trace` workload."""

import csv
import json
import os
import resource
import struct

import numpy
import pytest
from driver import one, values


def dump(ikbench, tensors, name="dump.safetensors", dtype="F32"):
    """In the order of their names' spelling, as the format's own writer has them."""
    header, data = {}, b""
    for key in sorted(tensors):
        array = numpy.asarray(tensors[key], "float16" if dtype == "F16" else "float32")
        raw = (array.view("uint32") >> 16).astype("uint16") if dtype == "BF16" else array
        span = [len(data), len(data) + raw.nbytes]
        header[key] = {"dtype": dtype, "shape": array.shape, "data_offsets": span}
        data += raw.tobytes()
    text = json.dumps(header).encode()
    ikbench.write(name, struct.pack("<Q", len(text)) + text + data)


def healthy():
    chance = numpy.random.default_rng(1)
    names = ["embed_tokens", *[f"model.layers.{n}.mlp" for n in range(12)], "norm", "logits"]
    return {name: chance.normal(size=(3, 50)) for name in names}


def trace(ikbench, gates=(), path="dump.safetensors", **parameters):
    return ikbench.run(one("tensor_trace", gates, with_={"path": path, **parameters}))


def timeline(run):
    with (run.runs / run.case["evidence_id"] / "timeline.csv").open() as table:
        return list(csv.DictReader(table))


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
def test_statistics_are_numpy_s_and_steps_go_by_layer(ikbench, dtype):
    tensors = healthy() | {"model.layers.5.mlp": numpy.arange(-70_000, 70_000) / 50_000}
    tensors["norm"] = numpy.array([2**-24, -(2**-15), 1.0])  # Two are subnormal in F16.
    dump(ikbench, tensors, dtype=dtype)
    run = trace(ikbench, ["anomalies == 0"])
    assert (run.code, [row["step"] for row in timeline(run)]) == (0, list(tensors))
    for row, array in zip(timeline(run), tensors.values(), strict=True):
        expected = [array.min(), array.max(), abs(array).max(), array.std()]
        got = [float(row[key]) for key in ("min", "max", "max_abs", "std")]
        assert got == pytest.approx(expected, rel={"F32": 1e-5, "F16": 1e-3, "BF16": 1e-2}[dtype])


@pytest.mark.parametrize("dtype", ["F32", "F16", "BF16"])
@pytest.mark.parametrize(
    ("anomaly", "factor", "verdict"),
    [("NaN", numpy.nan, "FAIL"), ("infinity", -numpy.inf, "FAIL"), ("explosion", 1000, "PASS")],
)
def test_the_first_anomaly_is_found_with_the_steps_before_it(
    ikbench, dtype, anomaly, factor, verdict
):
    tensors = healthy()
    for layer in (9, 11):
        tensors[f"model.layers.{layer}.mlp"][2, 49] = factor
    dump(ikbench, tensors, dtype=dtype)
    run = trace(ikbench)
    got = values(run.case)
    assert (got["anomalies"], got["first_anomaly_layer"], run.verdicts) == (2, 9, [verdict])
    (finding,) = run.data(run.case)["findings"]
    assert f"is {anomaly} in layer 9" in finding
    assert "layers.4." in finding and "layers.3." not in finding


def test_collapse_layers_and_overrides(ikbench):
    tensors = healthy() | {"model.layers.7.empty": numpy.zeros((0, 4))}
    tensors["model.layers.3.mlp"] *= 0  # What follows a step of zeros is no explosion.
    tensors["model.layers.10.mlp"] *= 100
    dump(ikbench, tensors)
    assert [row["anomaly"] for row in timeline(trace(ikbench)) if row["anomaly"]] == [
        "collapse",
        "explosion",
    ]
    assert values(trace(ikbench, layers=["0-2", 9, 10]).case)["first_anomaly_layer"] == 10
    overrides = [{"layers": "9-10", "explosion": 1000}, {"layers": [3], "collapse": 0}]
    assert values(trace(ikbench, overrides=overrides).case)["anomalies"] == 0
    assert trace(ikbench, layers=[99]).code == 4
    wrong_overrides = [{"layers": 1, "explode": 2}, {"explosion": 2}, {"steps": []}, "logits"]
    for wrong in ({"layers": ["3-1"]}, *({"overrides": [each]} for each in wrong_overrides)):
        assert (
            ikbench.call(
                "list", ikbench.suite_path(one("tensor_trace", with_={"path": "x", **wrong}))
            ).returncode
            == 2
        )


@pytest.mark.parametrize(
    ("which", "anomalies"),
    [
        ({"steps": "logits"}, 0),
        ({"steps": ["embed_tokens", "log*"]}, 0),
        ({"steps": "norm"}, 1),
        ({"steps": "logits", "layers": "0-99"}, 1),
    ],
)
def test_an_override_reaches_a_step_by_its_name(ikbench, which, anomalies):
    tensors = healthy()
    tensors["logits"] *= 30
    dump(ikbench, tensors)
    run = trace(ikbench, overrides=[which | {"explosion": 100}])
    assert values(run.case)["anomalies"] == anomalies


def test_which_number_is_the_layer(ikbench):
    layers = {"h0": "0", "L1_out": "1", "fc1.blk2": "2", "h10": "10", "logits_fp16": ""}
    dump(ikbench, {name: [1.0] for name in layers})
    assert [(row["step"], row["layer"]) for row in timeline(trace(ikbench))] == [*layers.items()]


def test_a_massive_activation_hides_no_fault_in_other_tokens(ikbench):
    chance = numpy.random.default_rng(2)
    # More than one piece of the reader's, which ends within a row.
    tensors = {f"layers.{n}": chance.normal(0, 5, (1, 128, 576)) for n in range(4)}
    for each in tensors.values():
        each[0, 0, 7] = 20_000
    dump(ikbench, tensors, "reference.safetensors", "BF16")
    tensors["layers.1"][0, 113, 0] += 1
    tensors["layers.2"][0, 1:] = chance.normal(0, 5, (127, 576))
    tensors["layers.3"][0, 1:] = 0
    dump(ikbench, tensors)
    run = trace(ikbench, reference="reference.safetensors")
    assert (values(run.case)["departures"], values(run.case)["first_departure_layer"]) == (3, 1)
    assert "of the scale of row 113" in run.data(run.case)["findings"][0]


def test_the_first_layer_that_departs_from_a_reference(ikbench):
    tensors = healthy()
    dump(ikbench, tensors, "reference.safetensors", "F16")
    for layer, error in ((2, 0.01), (10, 0.5), (11, 2)):
        tensors[f"model.layers.{layer}.mlp"][1, 1] += error
    dump(ikbench, tensors)
    run = trace(ikbench, ["max_error < 0.1"], reference="reference.safetensors")
    got = values(run.case)
    assert (got["departures"], got["first_departure_layer"]) == (2, 10)
    assert got["max_error"] == pytest.approx(2, abs=0.002)
    assert "layer 10 (model.layers.10.mlp) is the first to depart" in run.gates[0]["reason"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda tensors: tensors.pop("norm"), "only the reference has"),
        (lambda tensors: tensors.update(extra=[1.0]), "no such step"),
        (lambda tensors: tensors.update(norm=tensors["norm"].T), "its shape is [50, 3]"),
        (lambda tensors: tensors["norm"].fill(numpy.nan), "NaN or infinity"),
    ],
)
def test_what_cannot_be_compared_passes_no_gate(ikbench, change, words):
    tensors = healthy()
    dump(ikbench, tensors, "reference.safetensors")
    change(tensors)
    dump(ikbench, tensors)
    run = trace(ikbench, ["max_error < 1", "departures == 0"], reference="reference.safetensors")
    assert run.verdicts[:2] == ["NOT RUN", "FAIL"] and words in run.gates[0]["reason"]


def test_doppler_s_json(ikbench):
    def step(layer, magnitude, **flags):
        stats = {"min": 0, "max": magnitude, "maxAbs": magnitude, "mean": 0, "std": 1}
        output = {"shape": [1, 8], "dtype": "f32", "stats": stats, "sample": [], **flags}
        return {"name": "matmul", "label": "ffn", "layer": layer, "timeMs": 1, "output": output}

    steps = [step(-1, 1), step(0, 2), step(1, 50), step(2, None, hasNaN=True)]
    ikbench.write("trace.json", json.dumps({"steps": steps}))
    ikbench.write("good.json", json.dumps({"steps": [*steps[:2], step(1, 2), step(2, 2)]}))
    run = trace(ikbench, path="trace.json", reference="good.json")
    assert [row["anomaly"] for row in timeline(run)] == ["", "", "explosion", "NaN"]
    assert values(run.case)["first_departure_layer"] == 1
    ikbench.write("trace.json", json.dumps({"steps": [step(0, None)]}))
    assert (
        "trace.json: step 0: it has no `maxAbs`" in trace(ikbench, path="trace.json").case["reason"]
    )


def test_a_dump_may_be_larger_than_memory(ikbench):
    if "sanitize" in str(ikbench.binary):
        pytest.skip("the sanitizers need more address space")
    size = 1 << 30
    text = json.dumps({"h.7": {"dtype": "F32", "shape": [size // 4], "data_offsets": [0, size]}})
    file = ikbench.write("dump.safetensors", struct.pack("<Q", len(text)) + text.encode())
    os.truncate(file, file.stat().st_size + size - 4)
    with file.open("ab") as end:
        end.write(struct.pack("<f", numpy.nan))
    run = ikbench.run(
        one("tensor_trace", with_={"path": file.name}),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (size // 4,) * 2),
    )
    file.unlink()
    assert "NaN first appears in layer 7" in run.gates[0]["reason"]


def test_a_partial_or_empty_dump_passes_nothing(ikbench):
    dump(ikbench, healthy())
    assert "no step in layer 12" in trace(ikbench, layers="10-15").case["reason"]
    dump(ikbench, {"model.layers.0.mlp": numpy.zeros((0, 8))})
    assert "all empty" in trace(ikbench).case["reason"]
