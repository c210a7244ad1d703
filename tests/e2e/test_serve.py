"""The `serve` workload against a scripted server that behaves."""

import json
import re
import ssl
import subprocess
from pathlib import Path

import llm_server
import pytest
import yaml
from disks import after_mounting, needs_root
from driver import ROOT, processes_of, values
from serving import everything_written, notes_of, requests_of, serve


@pytest.mark.parametrize("engine", llm_server.ENGINES)
def test_each_engine_is_recognised_and_spoken_to(ikbench, server, engine):
    server.engine = engine
    run = ikbench.run(
        serve(server.url, keys={"matrix": {"api": ["chat", "completions"]}}, concurrency=2)
    )
    assert run.code == 0, run.console
    for case in run.report["cases"]:
        got, record = values(case), run.record(case["evidence_id"])
        lengths = [
            got[f"{name}_tokens.{end}"] for name in ("prompt", "output") for end in ("min", "max")
        ]
        assert (lengths, got["requests"], got["failed"]) == ([64, 64, 8, 8], 12, 0)
        assert case["metrics"]["itl"]["n"] == 12 * 7
        assert got["token_rate"] == pytest.approx(12 * 8 / got["time"])
        assert (record["kind"], record["identity"]["model"]["id"]) == ("serve_benchmark", "tiny")
        told = record["identity"]["engine"]
        assert told["name"] == (None if engine == "openai" else engine)
        assert told["version"] == (None if engine in ("openai", "dynamo") else "1.2")
    assert set(server.bodies[0]) - llm_server.COMMON == llm_server.ENGINES[engine][3]


def test_min_tokens_is_given_up_where_the_warm_up_is_refused_for_it(ikbench, server):
    refusal = {"error": {"message": "no min_tokens with a draft model"}}
    server.fault = lambda h: "min_tokens" in h.body and h.answer(400, refusal)
    run = ikbench.run(serve(server.url))
    assert (run.code, values(run.case)["failed"]) == (0, 0), run.console
    assert ["min_tokens" in body for body in server.bodies] == [True] + [False] * 13
    assert ikbench.run(serve(server.url, extra_body='{"min_tokens": 8}')).code == 4


def test_sglang_s_pool_of_tokens_is_not_taken_for_its_context(ikbench, server, monkeypatch):
    server.engine = "sglang"
    server.card = {"max_model_len": 512}
    page = llm_server.ENGINES["sglang"][1]["/get_server_info"]
    assert ikbench.call("init", "unset.yaml", "--url", server.url).returncode == 0
    monkeypatch.setitem(page, "max_total_tokens", 500_000)
    assert ikbench.call("init", "given.yaml", "--url", server.url).returncode == 0
    unset, given = (ikbench.folder / name for name in ("unset.yaml", "given.yaml"))
    assert yaml.safe_load(unset.read_text()) == yaml.safe_load(given.read_text())


@pytest.mark.parametrize("ending", ["/", "/v1", "/v1/", "/v1/chat/completions"])
def test_any_usual_url_will_do_and_no_proxy_is_used(ikbench, server, ending):
    ikbench.env |= {"http_proxy": "http://127.0.0.1:1", "no_proxy": "", "NO_PROXY": ""}
    assert ikbench.run(serve(server.url + ending, requests=1)).code == 0


def test_the_server_sees_exactly_the_concurrency_asked_for(ikbench, server):
    server.ttft = 0.5
    run = ikbench.run(
        serve(server.url, concurrency=130, requests=260, output_tokens=2, keys={"warmup": 0})
    )
    assert (run.code, server.peak, len(server.bodies)) == (0, 130, 260), run.console
    assert values(run.case)["ttft.min"] >= 0.5  # The role came at once.


def test_latency_counts_from_the_schedule(ikbench, server):
    server.ttft = 0.1
    run = ikbench.run(serve(server.url, rate=50, arrival="constant", concurrency=1, requests=8))
    rows = requests_of(run, run.case)
    assert [float(row["scheduled"]) for row in rows] == pytest.approx([i / 50 for i in range(8)])
    assert values(run.case)["ttft.max"] >= 8 * 0.1 - 7 / 50
    assert values(run.case)["send_lag.max"] >= 7 * 0.1 - 7 / 50
    assert "client was the bottleneck" not in notes_of(run, run.case)


def test_no_prefix_is_shared_across_cases_warm_ups_and_runs(ikbench, server):
    ikbench.write("prompts.jsonl", '{"prompt": "the same words again and again and again"}\n')
    for suite in [
        serve(server.url, keys={"matrix": {"concurrency": [1, 2]}}),
        serve(server.url, prompts="prompts.jsonl"),
    ] * 2:
        assert ikbench.run(suite).code == 0
    assert len({tuple(words[:5]) for words in server.prompts}) == len(server.prompts) == 80


def test_a_shared_prefix_is_cached_and_no_more(ikbench, server):
    got = values(ikbench.run(serve(server.url, shared_prefix=40)).case)
    assert 41 <= got["cached_tokens.min"] <= got["cached_tokens.max"] <= 44
    assert got["prompt_tokens"] == 64


def test_lengths_are_the_servers_and_not_those_asked_for(ikbench, server):
    server.tokens = 10
    run = ikbench.run(serve(server.url, output_tokens=256))
    assert values(run.case)["output_tokens"] == 10
    assert "one had 10 tokens, not 256" in notes_of(run, run.case)


def test_without_usage_events_are_counted_and_that_is_said(ikbench, server):
    server.engine, server.reports_usage = "openai", False
    run = ikbench.run(serve(server.url))
    assert (values(run.case)["output_tokens"], values(run.case)["prompt_tokens"]) == (8, None)
    assert "each event was counted as one token" in notes_of(run, run.case)


def test_bundles_are_noticed(ikbench, server):
    server.bundle = 20
    run = ikbench.run(serve(server.url, output_tokens=60, requests=1))
    (row,) = requests_of(run, run.case)
    decoding = float(row["last_token"]) - float(row["first_token"])
    assert values(run.case)["tpot"] == pytest.approx(decoding / 40, abs=1e-6)
    assert "bundles several tokens" in notes_of(run, run.case)


def test_memory_does_not_grow_with_the_number_of_tokens(ikbench, server):
    def flood(handler):
        handler.begin()
        for _ in range(handler.body["max_tokens"] // 10000):
            handler.write(b'data:{"choices":[{"text":"a"}]}\n\n' * 10000)
        status = [Path(f"/proc/{pid}/status").read_text() for pid in processes_of(ikbench)]
        peaks.append(max(int(re.search(r"VmHWM:\s*(\d+)", each)[1]) for each in status))
        handler.end()

    peaks, server.fault = [], flood
    for tokens in (400_000, 4_000_000):
        run = ikbench.run(serve(server.url, output_tokens=tokens, requests=1, keys={"warmup": 0}))
        assert run.case["metrics"]["itl"]["n"] == tokens - 1
    assert 1024 * (peaks[1] - peaks[0]) < 3_600_000


CHAT = {
    "messages": [{"role": "system", "content": "first"}, {"role": "user", "content": "one"}],
    "max_tokens": 3,
}
SHARED = [
    {"conversations": []},
    {"conversations": [{"from": "gpt", "value": "x"}, {"from": "human", "value": 'a "{" one'}]},
]


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        (b'\xef\xbb\xbf{"prompt": "one"}\r\n\r\n{"text": "one"}', 8),
        (json.dumps(CHAT).encode(), 3),
        (json.dumps(SHARED, indent=2).encode(), 8),
    ],
)
def test_prompts_come_from_a_file(ikbench, server, content, tokens):
    ikbench.write("my prompts.json", content)
    run = ikbench.run(
        serve(
            server.url,
            prompts="my prompts.json",
            extra_body='{"temperature": 0, "min_tokens": null}',
        )
    )
    assert values(run.case)["output_tokens"] == tokens, run.console
    assert {words[-1] for words in server.prompts} == {"one"}
    assert (server.bodies[0]["temperature"], "min_tokens" in server.bodies[0]) == (0, False)


def test_a_trace_is_replayed_with_its_times_lengths_and_prefixes(ikbench, server):
    rows = [
        (1000, 90, [1, 2**64 - 1, 3]),
        (1200, 70, [1, 2**64 - 1, 4]),
        (1600, 50, [1, 2**64 - 2]),
    ]
    lines = [
        json.dumps({"timestamp": t, "input_length": n, "output_length": 2, "hash_ids": ids})
        for t, n, ids in rows
    ]
    ikbench.write("trace.jsonl", "\n".join(lines))
    run = ikbench.run(
        serve(server.url, trace="trace.jsonl", trace_unit="ms", trace_block=32, trace_speed=2)
    )
    sent = requests_of(run, run.case)
    assert [(float(row["scheduled"]), int(row["prompt_tokens"])) for row in sent] == [
        (0, 90),
        (0.1, 70),
        (0.3, 50),
    ]
    shared = [llm_server.shared_length(server.prompts[1], each) - 1 for each in server.prompts[2:]]
    assert [count // 32 for count in shared] == [2, 1]


@pytest.fixture
def https(ikbench):
    """The URL of a server whose certificate is cert.pem, and not other.pem."""
    for name in ("other", "cert"):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
        make += f" -keyout key.pem -out {name}.pem -subj /CN={name}"
        make += " -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(make.split(), cwd=ikbench.folder, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(ikbench.folder / "cert.pem", ikbench.folder / "key.pem")
    ikbench.env |= {"CURL_CA_BUNDLE": "", "SSL_CERT_FILE": ""}
    with llm_server.running(tls) as server:
        yield server.url.replace("http", "https")


def is_trusted(driver, url, **parameters):
    run = driver.run(serve(url, concurrency=4, **parameters))
    assert run.code == 0 or re.search("certificate|trust", run.case["reason"]), run.console
    return run.code == 0


def test_https_needs_a_certificate_that_is_trusted(ikbench, https):
    assert not is_trusted(ikbench, https)
    assert is_trusted(ikbench, https, ca_file="cert.pem")


def test_variables_name_the_certificates_unless_the_suite_does(ikbench, https):
    ikbench.env["SSL_CERT_FILE"] = str(ikbench.folder / "cert.pem")
    assert is_trusted(ikbench, https)
    ikbench.env["CURL_CA_BUNDLE"] = str(ikbench.folder / "missing.pem")
    assert "missing.pem" in ikbench.run(serve(https)).case["reason"]
    ikbench.env["CURL_CA_BUNDLE"] = str(ikbench.folder / "cert.pem")
    assert is_trusted(ikbench, https)
    assert not is_trusted(ikbench, https, ca_file="other.pem")


def with_own_etc(ikbench, script):
    """A driver whose /etc holds only what `script` puts in the folder etc."""
    driver = after_mounting(ikbench, f"{script}\nmount --bind etc /etc", ikbench.folder)
    driver.env = ikbench.env
    return driver


@needs_root
@pytest.mark.parametrize(
    "place",
    [
        "ssl/certs/ca-certificates.crt",
        "pki/tls/certs/ca-bundle.crt",
        "pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
        "ssl/ca-bundle.pem",
        "ssl/cert.pem",
    ],
)
def test_each_distribution_s_certificates_are_found(ikbench, https, place):
    assert is_trusted(with_own_etc(ikbench, f"install -D cert.pem etc/{place}"), https)


@needs_root
def test_a_ca_file_replaces_the_system_s_folder_too(ikbench, https):
    script = "install -D cert.pem etc/ssl/certs/cert.pem; openssl rehash etc/ssl/certs"
    assert not is_trusted(with_own_etc(ikbench, script), https, ca_file="other.pem")


@pytest.mark.parametrize("variable", ["OPENAI_API_KEY", "PLAIN"])
def test_the_key_reaches_the_server_and_nothing_else(ikbench, server, variable):
    ikbench.env[variable] = "sesame-1234"
    server.fault = lambda h: h.answer(401, {"error": {"message": h.headers["Authorization"]}})
    run = ikbench.run(serve(server.url, api_key_env=variable))
    assert server.keys == {"Bearer sesame-1234"}
    assert "HTTP 401" in run.case["reason"]
    assert "sesame" not in everything_written(run)


def test_running_servers_as_variants_are_not_replicated(ikbench, server):
    with llm_server.running() as slower:
        slower.ttft = 0.06
        keys = {"variants": {"old": {}, "new": {"url": slower.url}}, "warmup": 0}
        gate = {"regression": {"metric": "ttft", "tolerance": "10%"}}
        run = ikbench.run(serve(server.url, [gate], keys=keys, requests=2))
    assert run.verdicts == ["FAIL"], run.console
    assert "start was not replicated" in notes_of(run, run.report["cases"][1])


def test_the_search_finds_a_known_capacity_and_keeps_each_level(ikbench, server):
    server.service_time, server.tpot = 1 / 40, 0
    search = {"over": "rate", "from": 14, "to": 500}
    suite = serve(
        server.url,
        ["capacity >= 30/s", "capacity >= 50/s"],
        "serve_capacity",
        search=search,
        slo=["ttft.p95 <= 150ms"],
        arrival="constant",
        requests=None,
        duration="1.5s",
        hourly_price=3.6,
    )
    run = ikbench.run(suite)
    got = values(run.case)
    assert run.verdicts == ["PASS", "FAIL"], run.console
    assert got["capacity"] == pytest.approx(40, rel=0.1)
    assert got["token_rate"] == pytest.approx(40 * got["output_tokens"], rel=0.3)
    assert got["cost_per_million_tokens"] == pytest.approx(1000 / got["token_rate"])
    children = run.data(run.case)["children"]
    assert [child["name"] for child in children[:3]] == ["rate 14/s", "rate 28/s", "rate 56/s"]
    assert len(requests_of(run, children[2])) == 84


def test_levels_that_a_budget_cuts_short_prove_no_capacity(ikbench, server):
    server.service_time = 0.1
    search = {"from": 8, "to": 16}
    suite = serve(
        server.url,
        ["capacity >= 12/s"],
        "serve_capacity",
        {"budget": "2s"},
        search=search,
        slo="e2e <= 1h",
        requests=None,
    )
    run = ikbench.run(suite)
    assert (run.verdicts, run.case["metrics"]["capacity"]["ci95"][0]) == (["UNPROVEN"], None)
    assert "too short to show an overload" in run.gates[0]["reason"]


def test_a_budget_ends_a_capped_open_loop_and_says_so(ikbench, server):
    server.ttft = 0.1
    run = ikbench.run(
        serve(server.url, keys={"budget": "300ms"}, rate=1000, concurrency=1, requests=100)
    )
    assert values(run.case)["requests"] <= 3
    assert "`budget` ended the sending early" in notes_of(run, run.case)


@pytest.mark.parametrize(
    ("limit", "capacity", "words"),
    [("1h", 4, "top of the range"), ("1ns", None, "even the lowest load failed")],
)
def test_a_capacity_outside_the_range_is_not_proven(ikbench, server, limit, capacity, words):
    search = {"over": "concurrency", "from": 1, "to": 4}
    run = ikbench.run(
        serve(server.url, ["capacity >= 8"], "serve_capacity", search=search, slo=f"e2e <= {limit}")
    )
    assert (run.code, values(run.case)["capacity"]) == (3, capacity)
    assert words in run.gates[0]["reason"]


@pytest.mark.parametrize(("limit", "verdict"), [("1h", "PASS"), ("1ns", "FAIL")])
def test_every_gate_of_the_serving_suite_can_pass_and_fail(ikbench, server, limit, verdict):
    settings = [
        f"url={server.url}",
        f"ttft={limit}",
        f"tpot={limit}",
        "output_tokens=4",
        "budget=400ms",
        "users=[1,2]",
    ]
    run = ikbench.run(
        ROOT / "suites/serving.yaml", "--tag=grid", *(f"--set={each}" for each in settings)
    )
    assert set(run.verdicts) == {verdict}, run.console
