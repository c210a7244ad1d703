"""The `serve` workload against servers and files that misbehave."""

import itertools
import resource
import socket
import time

import llm_server
import pytest
from driver import one, values
from serving import notes_of, requests_of, serve

GATE = ["ttft.max < 1h"]


def assert_no_pass(run, words):
    assert (run.code, run.verdicts, run.case["status"]) == (4, ["NOT RUN"], "error"), run.console
    assert words in run.case["reason"]


def streaming(*events, ending="done"):
    def fault(handler):
        handler.begin()
        for event in events:
            handler.token() if event is None else handler.event(event)
        if ending == "done":
            handler.end()
        elif ending == "clean":
            handler.write(b"")
        elif ending == "stall":
            handler.server.stopping.wait()
        handler.close_connection = True

    return fault


def endless(content):
    def fault(handler):
        handler.begin()
        while not handler.server.stopping.is_set():
            handler.write(content)

    return fault


FAULTS = {
    "HTTP 429: slow down": lambda h: h.answer(429, {"error": {"message": "slow down"}}),
    "no stream of events": lambda h: h.answer(200, {"choices": []}),
    "the server sent an error: out of memory": streaming(
        None, {"error": {"message": "out of memory"}}
    ),
    "the reason 'abort'": streaming(None, {"choices": [{"finish_reason": "abort"}]}),
    "held no token": streaming(
        {"choices": [{"delta": {"role": "assistant"}, "finish_reason": "stop"}]}
    ),
    "neither a finish reason nor [DONE]": streaming(None, ending="clean"),
    "the connection was cut": streaming(None, ending="cut"),
    "not valid UTF-8": streaming(b'{"choices": [{"text": "\xff"}]}'),
    "not a JSON object": streaming(b"[" * 5000),
    "timed out before any token": endless(b": ping\n\n" * 100),
    "timed out in mid-stream": streaming(None, ending="stall"),
    "kept sending": endless(b'data: {"choices": [{"text": "a"}]}\n\n'),
    "limit of 16 MiB": endless(b"x" * (1 << 20)),
}


@pytest.mark.parametrize("words", FAULTS)
def test_a_fault_is_named_and_gives_no_latency(ikbench, server, words):
    server.fault = FAULTS[words]
    timeout = "300ms" if "timed out" in words else "1min"
    run = ikbench.run(
        serve(server.url, GATE, keys={"warmup": 0}, requests=4, request_timeout=timeout)
    )
    assert_no_pass(run, words)
    assert (values(run.case)["ttft"], values(run.case)["error_rate"]) == (None, 1)
    assert len(server.bodies) == (3 if "timed out" in words else 4)


def test_failures_pass_only_as_far_as_they_are_allowed(ikbench, server):
    server.fault = lambda h: h.number % 4 == 0 and h.answer(503, {})
    assert_no_pass(ikbench.run(serve(server.url, GATE)), "3 of 12 requests failed: HTTP 503")
    run = ikbench.run(serve(server.url, GATE, max_error_rate="25%", slo="e2e <= 1h"))
    assert (run.code, run.case["metrics"]["ttft"]["n"], values(run.case)["slo_attainment"]) == (
        0,
        9,
        0.75,
    )
    assert "3 of 12 requests failed" in notes_of(run, run.case)
    assert sum(bool(row["error"]) for row in requests_of(run, run.case)) == 3


def test_a_dead_or_deaf_server_is_named(ikbench):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        assert_no_pass(
            ikbench.run(serve(url, GATE, request_timeout="200ms")), "the server is stalled"
        )
    assert_no_pass(ikbench.run(serve(url, GATE)), "cannot reach the server")


def test_a_connection_that_was_closed_while_idle_is_tried_again_and_counted(ikbench, server):
    def close_unanswered(handler):
        handler.close_connection = handler.number == 3
        return handler.close_connection

    server.fault = close_unanswered
    run = ikbench.run(serve(server.url))
    assert (run.code, run.effective[0]["resent"]) == (0, 1), run.console


def test_a_server_that_closes_after_each_stream_loses_no_request(ikbench, server):
    def close_late(handler):
        handler.stream(8, 0)
        handler.server.stopping.wait(0.02)
        handler.close_connection = True

    server.fault = close_late
    run = ikbench.run(serve(server.url, requests=20))
    assert (run.code, len(server.bodies)) == (0, 21), run.console


def test_a_response_that_stays_open_after_its_end_still_counts(ikbench, server):
    server.fault = streaming(None, b"[DONE]", ending="stall")
    run = ikbench.run(serve(server.url, keys={"warmup": 0}, requests=1))
    assert (run.code, values(run.case)["e2e"] < 1) == (0, True), run.console


def test_a_redirect_is_not_followed(ikbench, server):
    ikbench.env["OPENAI_API_KEY"] = "sesame-1234"
    with llm_server.running() as other:
        server.fault = lambda h: h.answer(307, {}, Location=other.url + h.path)
        assert_no_pass(ikbench.run(serve(server.url, GATE)), "a redirect")
        assert not other.keys


def test_a_prefix_cache_that_was_not_asked_for_is_an_error(ikbench, server):
    server.claims_cached = 48
    assert_no_pass(ikbench.run(serve(server.url, GATE)), "prefix cache served 12 of 12")


def test_a_concurrency_that_was_never_reached_is_an_error(ikbench, server):
    assert_no_pass(ikbench.run(serve(server.url, GATE, concurrency=13)), "not 13")


def test_several_models_need_a_choice(ikbench, server):
    server.models = ("tiny", "huge")
    assert_no_pass(ikbench.run(serve(server.url, GATE)), "name one with `model`: tiny, huge")


@pytest.mark.parametrize("load", [{"concurrency": 300}, {"rate": 100}])
def test_too_few_descriptors_is_found_beforehand(ikbench, server, load):
    suite = serve(server.url, GATE, requests=300, **load)
    run = ikbench.run(
        suite, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 128))
    )
    assert_no_pass(run, "file descriptors, and the limit is 128")
    assert not server.keys


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b'{"prompt": "a"}\n{"prompt": "b\n{"prompt": "c"}', "p.jsonl:2: a string"),
        (b'{"prompt": "a"}\n\n{"topic": "b"}', "p.jsonl:3: this has no `prompt`"),
        (b'{"prompt": "\xe9"}', "p.jsonl:1:"),
        (b'{"prompt": "a", "max_tokens": -1}', "must be a whole number"),
        (b'[{"prompt": "a"},', "ends before its list"),
        ('{"prompt": "a"}'.encode("utf-16"), "UTF-16"),
        (b"plain text", "not a JSON object"),
        (b"", "holds no prompt"),
    ],
)
def test_a_malformed_prompt_file_is_named_before_anything_is_sent(ikbench, server, content, words):
    ikbench.write("p.jsonl", content)
    assert_no_pass(ikbench.run(serve(server.url, GATE, prompts="p.jsonl")), words)
    assert not server.keys


URL = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("suite", "words"),
    [
        (one("serve"), "no server to ask"),
        (serve("localhost:8000"), "must start with http://"),
        (serve(URL, slo=["tftt.p95 <= 1s"]), "did you mean 'ttft'"),
        (serve(URL, slo=["ttft.p95 <= 500"]), "unit"),
        (serve(URL, slo=["ttft >= 1s"]), "asks for ttft to be high"),
        (serve(URL, extra_body="[1]"), "no JSON object"),
        (serve(URL, shared_prefix=64), "must be shorter"),
        (serve(URL, arrival="bursty"), "add `rate`, or remove `arrival`"),
        (serve(URL, trace="t.jsonl"), "needs `trace_unit` and `trace_block`"),
        (serve(URL, workload="serve_capacity", search={"from": 1, "to": 2}), "there is none"),
        (
            serve(URL, workload="serve_capacity", search={"from": 3, "to": 2}, slo="e2e < 1s"),
            "above `to`",
        ),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(ikbench, suite, words):
    assert words in ikbench.refuse(suite)


@pytest.mark.parametrize("framing", ["plain", "split", "extended", "unchunked"])
def test_a_stream_is_read_whole_however_it_is_framed(ikbench, server, framing):
    """Plain chunks are read past libcurl, which must take over at any point, and keep the line."""
    ports = set()

    def reframed(handler):
        ports.add(handler.client_address[1])
        numbers = itertools.count()

        def write(content):
            number = next(numbers)
            extension = b";x=1" if framing == "extended" and number % 3 == 0 else b""
            wire = b"%x%s\r\n%s\r\n" % (len(content), extension, content)
            cut = (1, 3, 20, -2, -1, 0, 0)[number % 7] if framing == "split" else 0
            for piece in [content] if framing == "unchunked" else (wire[:cut], wire[cut:]):
                handler.wfile.write(piece)
                time.sleep(0.002)

        handler.write = write
        if framing == "unchunked":
            handler.begin = lambda: handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            handler.close_connection = True
        return False

    server.fault, server.reports_usage = reframed, False
    run = ikbench.run(serve(server.url, GATE, keys={"warmup": 0}, requests=4, output_tokens=20))
    assert run.code == 0, run.console
    assert [row["output_tokens"] for row in requests_of(run, run.case)] == ["20"] * 4
    assert len(ports) == (4 if framing == "unchunked" else 1)
