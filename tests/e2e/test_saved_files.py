"""Files as people save them give what clean ones give, or a message that names the cause."""

import codecs
import gzip
import json
import os
import struct
import subprocess

import pytest
import toy_model
from driver import one, values
from serving import requests_of, serve

SUITE = "benchmarks:\n- name: a\n  workload: memory\n"
SAVED = {
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n") + "\n\n").encode(),
}
JOINED = {
    "joined files": lambda text: b"".join(x.encode("utf-8-sig") for x in text.splitlines(True))
}


def each(ways):
    return pytest.mark.parametrize("save", ways.values(), ids=ways)


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@each(SAVED | {"UTF-16": lambda text: text.encode("utf-16")})
def test_a_config_and_an_include_in_a_folder_with_spaces(ikbench, save):
    ikbench.write("für alle/a part.yaml", save(SUITE + "  matrix:\n    size: ${größe}\n"))
    ikbench.write("für alle/my node.yaml", save("vars:\n  größe: 1.5 MiB\n"))
    suite = ikbench.write("für alle/suite.yaml", "include: a part.yaml\nvars: {größe: 64}")
    assert ikbench.list(suite, "--config", "für alle/my node.yaml") == ["a/size:1536KiB"]


@pytest.mark.parametrize("size", ["2 mib", "2MIB", "2\u00a0MiB", "2\u202fMiB", "2MiB\u00a0"])
def test_units_and_words_in_any_case_and_spacing(ikbench, size):
    suite = one("Memory", matrix={"op": ["COPY"], "huge_pages": ["False"], "size": [size]})
    assert ikbench.list(suite) == ["a/op:copy/huge_pages:false/size:2MiB"]


def test_a_rate_may_have_capitals_and_no_prefix(ikbench, server):
    suite = serve(server.url, keys={"matrix": {"rate": ["5 Requests/s", "6 REQ/S"]}})
    assert ikbench.list(suite) == ["a/rate:5%2Fs", "a/rate:6%2Fs"]
    assert "unknown unit 'kreq/s'" in ikbench.refuse(serve(server.url, rate="5 kreq/s"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  matrix: {size: [1,5GiB]}", "'1,5GiB' could be one value or two"),
        ("  matrix: {size: [64, 1,500]}", "'1,500' could be one value or two"),
        ("  with: {size: 1,5GiB}", "'1,5GiB' could be one value or two"),
        ("vars: {share: 0,65}", "'0,65' could be one value or two"),
        ("vars: {run: [bench, --share=0,5]}", "'--share=0,5' could be one value or two"),
        ("  budget: 1,5s", "has a ',' in its number"),
        ("  budget: 1 500 ms", "has a space in its number"),
        ("  budget: 1.500.000 ns", "has a second point in its number"),
        ("vars:\n \u00a0n: 1", "only plain spaces"),
        ("\ufeffgates: []", "byte order mark"),
    ],
)
def test_what_could_be_misread_in_a_suite_is_refused(ikbench, text, words):
    assert words in ikbench.refuse(SUITE + text)


@pytest.mark.parametrize(
    "sizes", ["[64,128,256]", "[512,1024,4k]", "[1k,2k, 4k]", "[64,128,\n  256]"]
)
def test_a_list_that_is_plain_needs_no_spaces(ikbench, sizes):
    assert len(ikbench.list(SUITE + f"  matrix: {{size: {sizes}}}")) == 3


def test_a_decimal_comma_on_the_command_line(ikbench):
    suite = one("memory", matrix={"size": "${sizes}"})
    assert "'1,5GiB' could be" in ikbench.refuse(suite, "--set", "sizes=[1,5GiB]")


def sent_for(ikbench, server, content):
    ikbench.write("für alle/my prompts.jsonl", content)
    run = ikbench.run(serve(server.url, prompts="für alle/my prompts.jsonl", requests=3))
    assert run.code == 0, run.console
    turns = [(body["messages"][-1], body["max_tokens"]) for body in server.bodies]
    return {(turn["role"], turn["content"].split()[-1], tokens) for turn, tokens in turns}


SENT = {("user", "Köln", 3), ("user", "東京", 4), ("user", "🙂", 8)}


@each(SAVED | JOINED)
def test_prompts(ikbench, server, save):
    text = lines(
        {"prompt": "Köln", "output_tokens": 3},
        {"messages": [{"role": "user", "content": "東京"}], "max_tokens": 4},
        {"conversations": [{"from": "human", "value": "🙂"}]},
    )
    assert sent_for(ikbench, server, save(text)) == SENT


def test_prompts_as_a_table_exports_them(ikbench, server):
    text = lines(
        {"prompt": None, "Text": "Köln", "Output_Tokens": 3.0},
        {"Messages": [{"Role": "User", "Content": "東京"}], "max_tokens": 4.0},
        {"conversations": [{"from": "GPT", "value": "nobody asked"}]},
        {"conversations": [{"from": "Human", "value": "🙂"}], "max_tokens": None},
    )
    assert sent_for(ikbench, server, text) == SENT


BAD_JSON = {
    "UTF-16": '{"prompt": "a"}'.encode("utf-16-le"),
    "compressed": gzip.compress(b'{"prompt": "a"}'),
    "write decimals with a point": b'{"prompt": "a", "share": 0,5}',
    "a comma follows the last item": b'{"prompt": "a",\n}',
    "JSON has no comments": b'{"prompt": "a" // why\n}',
    "straight double quotes": b"{'prompt': 'a'}",
}
BAD_PROMPTS = BAD_JSON | {
    "Latin-1": '{"prompt": "Köln"}'.encode("latin-1"),
    "p.jsonl:2: `max_tokens` must be a whole": b'{"text": "a"}\r{"text": "a", "max_tokens": 2.5}',
    "'prompter' is not known": b'{"conversations": [{"from": "prompter", "value": "a"}]}',
}


@pytest.mark.parametrize("words", BAD_PROMPTS)
def test_a_prompt_file_is_refused_with_its_cause(ikbench, server, words):
    ikbench.write("p.jsonl", BAD_PROMPTS[words])
    assert words in ikbench.run(serve(server.url, prompts="p.jsonl")).case["reason"]
    assert not server.bodies


@each(SAVED | JOINED)
def test_a_trace(ikbench, server, save):
    text = lines(
        {"timestamp": 0, "input_length": 64, "output_length": 2, "hash_ids": [1, 2]},
        {"Timestamp": 12.5, "input_length": 70.0, "output_length": 3.0, "Hash_IDs": [1.0, 3, 4]},
    )
    ikbench.write("a trace.jsonl", save(text))
    run = ikbench.run(serve(server.url, trace="a trace.jsonl", trace_unit="MS", trace_block=32))
    sent = [(float(row["scheduled"]), row["prompt_tokens"]) for row in requests_of(run, run.case)]
    assert sent == [(0, "64"), (0.0125, "70")]
    first, second = server.prompts[-2:]
    assert first[:20] == second[:20]


@each(SAVED | JOINED)
def test_tasks(ikbench, save):
    text = lines({"question": "Größe?", "answer": 2.5}, {"question": "何?", "answer": "#### 4"})
    ikbench.write("my tasks.jsonl", save(text))
    with toy_model.running() as server:
        run = ikbench.run(
            one("serve_quality", with_={"url": server.url, "tasks": "my tasks.jsonl"})
        )
    assert values(run.case)["requests"] == 2
    assert {"Größe?", "何?"} <= {prompt.split()[0] for prompt in server.prompts}


CONFIG = """{
"model_type": "mistral",
"num_hidden_layers": 1, "num_attention_heads": 1, "hidden_size": 8,
"sliding_window": 100
}"""


def model_with(ikbench, config):
    names = ["model.embed_tokens.weight", "model.layers.0.self_attn.k_proj.weight"]
    entries = {
        name: {"dtype": "U8", "shape": [8, 8], "data_offsets": [64 * n, 64 * n + 64]}
        for n, name in enumerate(names)
    }
    header = json.dumps(entries).encode()
    weights = struct.pack("<Q", len(header)) + header + bytes(128)
    ikbench.write("mein Modell/model.safetensors", weights)
    ikbench.write("mein Modell/config.json", config)
    return ikbench.run(one("model", with_={"path": "mein Modell"})).case


EDITED = {
    "capitals": lambda text: text.replace('"mistral"', '"Mistral "'),
    "a point": lambda text: text.replace("100", "100.0"),
    "a key twice": lambda text: text.replace("{", '{"sliding_window": 7,'),
}


@each(SAVED | EDITED)
def test_a_models_config(ikbench, save):
    got = values(model_with(ikbench, save(CONFIG)))
    assert (got["kv_bytes"], got["upper_bound"]) == (100 * 2 * 8 * 2, 0)


BAD_CONFIGS = BAD_JSON | {
    '`sliding_window` is the text "100"': CONFIG.replace("100", '"100"'),
    "`use_sliding_window` is the text": CONFIG.replace("{", '{"use_sliding_window": "false",'),
}


@pytest.mark.parametrize("words", BAD_CONFIGS)
def test_a_models_config_is_refused_with_its_cause(ikbench, words):
    reason = model_with(ikbench, BAD_CONFIGS[words])["reason"]
    assert "config.json: " in reason and words in reason


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    """Only its numbers are German, so it needs no package of locales."""
    folder = tmp_path_factory.mktemp("locales")
    source = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n'
    characters = [f"<U{code:04X}> /x{code:02x}" for code in range(128)]
    (folder / "map").write_text(
        "\n".join(["<escape_char> /", "CHARMAP", *characters, "END CHARMAP\n"])
    )
    command = ["localedef", "-c", "-f", folder / "map", folder / "de_DE"]
    subprocess.run(command, input=source, text=True, capture_output=True, check=False)
    variables = {"LOCPATH": str(folder), "LC_ALL": "de_DE"}
    printed = subprocess.check_output(["printf", "%.1f", "1"], env=os.environ | variables)
    assert printed == b"1,0"
    return variables


def test_a_german_locale_changes_no_number(ikbench, german):
    ikbench.env |= german
    suite = one("memory", ["time < 1000.5s"], matrix={"size": ["1.5KiB"]}, samples=6)
    run = ikbench.run(suite)
    assert (run.case["id"], run.verdicts) == ("a/size:1536B", ["PASS"])


def test_a_program_that_prints_a_decimal_comma_gives_no_figure(ikbench, german):
    ikbench.env |= german
    printing = {
        "run": ["printf", '{"x": %.1f}', "3"],
        "metrics": {"x": {"unit": "ms", "better": "lower"}},
    }
    assert "printed bad JSON" in ikbench.run(one("command", with_=printing)).case["reason"]
    plain = one("command", with_=printing | {"env": {"LC_ALL": "C"}}, samples=1)
    assert values(ikbench.run(plain).case)["x"] == 0.003
