"""Under caps on memory and CPU time, input at a stated limit is read, and more is refused by name.

The caps are several times what is needed: they catch what is unbounded, and judge no speed.
"""

import contextlib
import json
import resource
import struct
import threading

import llm_server
import pytest
import records
import toy_model
from driver import BUILD, Driver, one, values
from serving import everything_written, serve

MIB = 1 << 20
SUITE = "benchmarks:\n- {name: a, workload: memory}\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2048 * MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


class Capped(Driver):
    def call(self, *args):
        return super().call(*args, preexec_fn=cap)


@pytest.fixture
def ikbench(tmp_path):
    yield Capped(BUILD / "ikbench", tmp_path)
    for file in tmp_path.rglob("*"):  # pytest would keep them, and they are large.
        if file.is_file():
            file.unlink()


@pytest.fixture
def server():
    with llm_server.running() as running:
        yield running


def sizes(count):
    return {"size": {"from": 64, "to": 64 * count, "step": 64}}


def suite_of_bytes(size):
    """Of the shortest values there are, as many as the limit on nodes allows."""
    text = SUITE + "vars: {x: [" + "1," * 999_000 + "1]}\n#"
    return text.ljust(size, "x")


def suite_of_levels(levels):
    return SUITE + "vars: {x: " + "[" * (levels - 2) + "]" * (levels - 2) + "}"


def suite_of_nodes(nodes):
    thousands, rest = divmod(nodes - 1014, 1000)  # Beside the anchor and the suite's own.
    anchor, uses = ", ".join(["x"] * 999), ", ".join(["*a"] * thousands + ["x"] * rest)
    return SUITE + f"vars: {{a: [&a [{anchor}]], b: [{uses}]}}"


def suite_of_text(mebibytes):
    return SUITE + f"vars: {{a: [&a {'x' * (MIB - 100)}{', *a' * (mebibytes - 1)}]}}"


def suite_of_axes(count):
    names = [
        a + b
        for a in "abcdefghijklmnopqrstuvwxyzABCDEF"
        for b in "0123456789ABCDEFGHIJKLMNOPQRSTUV"
    ]
    run = ["true", *(f"${{{name}}}" for name in names[:count])]
    return one("command", with_={"run": run}, matrix={name: [""] for name in names[:count]})


def suite_of_id(size):
    return {"benchmarks": [{"name": "a" * size, "workload": "memory"}]}


# The limit, the suite that has so many, and what the refusal says.
SUITES = {
    "bytes": (4 * MIB, suite_of_bytes, "limit of 4 MiB"),
    "levels": (64, suite_of_levels, "limit of 64 levels"),
    "nodes": (1_000_000, suite_of_nodes, "limit of 1,000,000 nodes"),
    "text": (64, suite_of_text, "limit of 64 MiB of text"),
    "cases": (
        100_000,
        lambda n: one("memory", ["time < 1s"] * 30, matrix=sizes(n)),
        "100,000 cases",
    ),
    "axes": (1000, suite_of_axes, "limit of 1000 axes"),
    "samples": (100_000, lambda n: one("memory", samples=n), "100000 or less"),
    "id": (4096, suite_of_id, "limit of 4096 bytes"),
    "check": (4096, lambda n: one("memory", ["time <".ljust(n - 2) + "1s"]), "4096 characters"),
}


@pytest.mark.parametrize("name", SUITES)
def test_a_suite(ikbench, name):
    limit, suite_of, words = SUITES[name]
    assert ikbench.list(suite_of(limit))
    assert words in ikbench.refuse(suite_of(limit + 1))


def test_includes(ikbench):
    ikbench.write("0.yaml", SUITE)
    for level in range(1, 18):
        ikbench.write(f"{level}.yaml", f"include: [{level - 1}.yaml, {level - 1}.yaml]")
    assert ikbench.list(ikbench.folder / "16.yaml") == ["a"]
    assert "limit of 16 levels" in ikbench.refuse(ikbench.folder / "17.yaml")


LONG = {"vars": {"long": "x" * MIB}}
MANY = {"matrix": {"n": {"from": 1, "to": 100_000, "step": 1}}}
# Each is within every limit but that on the whole.
PRODUCTS = {
    "a value for each case": one("command", with_={"run": ["true", "${long}${n}"]}, **MANY) | LONG,
    "a value for each benchmark": LONG
    | {
        "defaults": {"workload": "command", "with": {"run": ["true", "${long}"]}},
        "benchmarks": [{"name": f"b{n}"} for n in range(10_000)],
    },
    "a variable in a list": one("command", with_={"run": ["${long}"] * 10_000}) | LONG,
    "gates on each case": one("memory", ["time < 1s"] * 10_000, matrix=sizes(100_000)),
    "long axes": one(
        "command",
        with_={"run": [f"${{n{n}}}" for n in range(1000)]},
        matrix={f"n{n}": MANY["matrix"]["n"] for n in range(1000)},
    ),
}


@pytest.mark.parametrize("name", PRODUCTS)
def test_what_multiplies_is_refused(ikbench, name):
    words = "limit of 64 MiB" if name == "a variable in a list" else "limit of 512 MiB"
    assert words in ikbench.refuse(PRODUCTS[name])


def test_a_file_of_mistakes_gets_fifty(ikbench):
    variables = {f"name{n}": n for n in range(50_000)}
    benchmarks = [{"name": f"${{nmae{n}}}", "workload": "memory"} for n in range(30_000)]
    message = ikbench.refuse({"vars": variables, "benchmarks": benchmarks})
    assert message.count("there is no variable") == 50
    assert "there are more mistakes" in message


def test_a_records_size(ikbench):
    file = records.put(ikbench, records.foreign(data={"rows": [[1, "text"]] * 1_500_000}))
    file.write_bytes(file.read_bytes().ljust(64 * MIB))
    assert records.faults(ikbench) == []
    file.write_bytes(file.read_bytes() + b" ")
    assert "limit of 64 MiB" in records.faults(ikbench)[0]


def test_a_records_depth(ikbench):
    def put(levels):
        nested = json.loads("[" * (levels - 2) + "]" * (levels - 2))
        records.put(ikbench, records.foreign(data={"x": nested}))

    put(128)
    assert records.faults(ikbench) == []
    put(129)
    assert "more than 128 levels" in records.faults(ikbench)[0]


def test_an_event(ikbench, server):
    def run_with(size):
        def answer(handler):
            handler.begin()
            handler.event(
                b'{"choices": [{"delta": {"content": " a"}}]}'.ljust(size - len("data: "))
            )
            handler.token(" a", "length", usage={"prompt_tokens": 64, "completion_tokens": 2})
            handler.end()

        server.fault = answer
        return ikbench.run(serve(server.url, requests=2, output_tokens=2))

    assert run_with(16 * MIB).case["status"] == "ok"
    assert "limit of 16 MiB" in run_with(16 * MIB + 1).case["reason"]


def test_unfinished_events_together(ikbench, server):
    def reason_with(streams):
        all_sent = threading.Barrier(streams)

        def answer(handler):
            handler.begin()
            handler.write(b"data: " + b"x" * (15 * MIB))
            with contextlib.suppress(threading.BrokenBarrierError):
                all_sent.wait(5)
            handler.close_connection = True

        server.fault = answer
        run = ikbench.run(
            serve(server.url, requests=streams, concurrency=streams, keys={"warmup": 0})
        )
        return everything_written(run)

    assert "64 MiB" not in reason_with(4)
    assert "64 MiB" in reason_with(6)


def test_requests(ikbench, server):
    for count, code in ((20_000, 0), (20_001, 2)):
        suite = ikbench.suite_path(
            one("serve_quality", with_={"url": server.url, "requests": count})
        )
        done = ikbench.call("list", suite)
        assert (done.returncode, "20000 or less" in done.stderr) == (code, code == 2)
    assert ikbench.list(serve(server.url, requests=10**9)) == ["a"]
    assert "1000000000 or less" in ikbench.refuse(serve(server.url, requests=10**9 + 1))


def test_a_row_of_a_prompt_file(ikbench, server):
    def case_with(size):
        row = b'{"prompt": "a", "more": [' + b"0," * 8_000_000 + b"0]"
        ikbench.write("p.jsonl", row.ljust(size - 1) + b"}")
        return ikbench.run(serve(server.url, prompts="p.jsonl")).case

    assert case_with(16 * MIB)["status"] == "ok"
    assert "limit of 16 MiB" in case_with(16 * MIB + 1)["reason"]


@pytest.mark.parametrize(("rows", "reaches_the_end"), [(127, True), (128, False)])
def test_prompts_past_128_mib_are_left_unread(ikbench, server, rows, reaches_the_end):
    ikbench.write("p.jsonl", (b'{"prompt": "%s"}\n' % (b"x" * MIB)) * rows + b"end")
    server.fault = lambda handler: handler.answer(500, {"message": "enough"})
    reason = ikbench.run(serve(server.url, prompts="p.jsonl", requests=200)).case["reason"]
    assert ("not a JSON object" if reaches_the_end else "enough") in reason


@pytest.mark.parametrize(("rows", "words"), [(128, "out of order"), (129, "limit of 128 MiB")])
def test_tasks(ikbench, rows, words):
    ikbench.write("t.jsonl", (b'{"question": "%s", "answer": "a"}\n' % (b"x" * (MIB - 1))) * rows)
    with toy_model.running("breaks") as server:
        run = ikbench.run(one("serve_quality", with_={"url": server.url, "tasks": "t.jsonl"}))
    assert words in run.case["reason"]


def test_a_commands_output(ikbench):
    def case_with(size):
        ikbench.write("out", b'{"x": 1}\n'.ljust(size, b"."))
        printing = {"run": ["cat", "out"], "metrics": {"x": {"unit": "s", "better": "lower"}}}
        return ikbench.run(one("command", with_=printing, samples=1, warmup=0)).case

    assert values(case_with(16 * MIB))["x"] == 1
    assert "last 16 MiB" in case_with(16 * MIB + 1)["reason"]


def test_google_benchmarks_json(ikbench):
    def compare(content):
        ikbench.write("new.json", content)
        return ikbench.call("compare", "base.json", "new.json")

    row = {"name": "b", "iterations": 9, "real_time": 1.5, "cpu_time": 1.5, "time_unit": "ns"}
    ikbench.write("base.json", json.dumps({"benchmarks": [row]}))
    many = json.dumps({"benchmarks": [row] * 700_000}).encode()
    assert "1.50 ns" in compare(many.ljust(64 * MIB)).stdout
    assert "64 MiB, the limit" in compare(many.ljust(64 * MIB + 1)).stderr
    assert "limit of 5,000,000 values" in compare(b"[" + b"[[0]]," * 11_000_000 + b"0]").stderr


def test_a_google_benchmark_listing(ikbench):
    def list_with(size):
        names = b"".join(b"%04d%s\n" % (n, b"x" * 2043) for n in range(8192))
        ikbench.write("names", names.ljust(size, b"\n"))
        return ikbench.call("list", ikbench.suite_path(one("gbench", with_={"run": "sh bench"})))

    script = """
        for word; do
          case $word in --benchmark_out=*) : >"${word#*=}" ;; esac
        done
        [ "$1" = '--benchmark_filter=^$' ] || cat names
    """
    ikbench.write("bench", script)
    assert len(list_with(16 * MIB).stdout.splitlines()) == 8192
    done = list_with(16 * MIB + 1)
    assert "16 MiB, the limit" in done.stdout + done.stderr


def safetensors(count=1, size=0, more=b""):
    entry = b'"%d":{"dtype":"U8","shape":[1],"data_offsets":[%d,%d]}'
    header = b"{" + more + b",".join(entry % (n, n, n + 1) for n in range(count)) + b"}"
    header = header.ljust(size)
    return struct.pack("<Q", len(header)) + header + bytes(count)


def safetensors_of_values(count):
    return safetensors(more=b'"__metadata__":[' + b"0," * (count - 9) + b"0],")


def gguf(tensors=1, keys=0):
    parts = [b"GGUF", struct.pack("<IQQ", 3, tensors, keys)]
    parts += [struct.pack("<Q8sIB", 8, b"%08d" % n, 0, 1) for n in range(keys)]
    parts += [struct.pack("<Q8sIQIQ", 8, b"%08d" % n, 1, 1, 0, 4 * n) for n in range(tensors)]
    return b"".join(parts) + bytes(32 + 4 * tensors)


def config_of_values(count):
    """Commas in text are no values, and brackets are."""
    chains, rest = divmod(count - 3, 100)
    items = [b"[" * 100 + b"]" * 100] * chains + [b"0"] * rest
    return b'{"text": ",,,", "x": [' + b",".join(items) + b"]}"


WEIGHTS, CONFIG = "m/model.safetensors", "m/config.json"
# The file, the limit, the content that has so many, and what the refusal says.
MODELS = {
    "header": (WEIGHTS, 10**8, lambda n: safetensors(500_000, n), "limit of 100 MB"),
    "header values": (WEIGHTS, 5_000_000, safetensors_of_values, "limit of 5,000,000 values"),
    "tensors": (WEIGHTS, 1_000_000, gguf, "limits of 1,000,000"),
    "keys": (WEIGHTS, 4096, lambda n: gguf(keys=n), "and 4,096"),
    "config": (CONFIG, 64 * MIB, b"{}".ljust, "limit of 64 MiB"),
    "config values": (CONFIG, 2_000_000, config_of_values, "limit of 2,000,000 values"),
}


def model(ikbench):
    return ikbench.run(one("model", with_={"path": "m"})).case


@pytest.mark.parametrize("name", MODELS)
def test_a_model(ikbench, name):
    file, limit, content_of, words = MODELS[name]
    ikbench.write(WEIGHTS, safetensors())
    ikbench.write(file, content_of(limit))
    assert values(model(ikbench))["weight_bytes"] > 0
    ikbench.write(file, content_of(limit + 1))
    assert words in model(ikbench)["reason"]


def test_a_gguf_header(ikbench):
    def write_sparse(size):
        tensor = struct.pack("<Q1sIQIQ", 1, b"t", 1, 1, 0, 0)
        start = b"GGUF" + struct.pack("<IQQQ1sI", 3, 1, 1, 1, b"k", 8)
        text = size - len(start) - 8 - len(tensor)
        with ikbench.write("m/m.gguf", start + struct.pack("<Q", text)).open("r+b") as file:
            file.seek(size - len(tensor))
            file.write(tensor + bytes(64))

    write_sparse(1024 * MIB)
    assert values(model(ikbench))["weight_bytes"] == 4
    write_sparse(1024 * MIB + 1)
    assert "limit of 1 GiB" in model(ikbench)["reason"]
