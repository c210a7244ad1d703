"""What a server tells of itself, its GPUs' energy, and the progress line."""

import os
import pty
import sys
import time
from pathlib import Path

import fake_machine
import pytest
from driver import one, values
from serving import notes_of, serve

WATCHED = {"server_metrics": True, "requests": None, "duration": "800ms"}
# {n} is the count of requests so far.
PAGES = {
    "vllm": """
        # HELP vllm:num_requests_waiting Waiting.
        vllm:num_requests_waiting{{engine="0",model_name="a }} b"}} 3.0
        vllm:num_requests_waiting{{engine="1",model_name="a }} b"}} 4.0
        vllm:num_requests_waiting_by_reason{{reason="capacity"}} 7.0
        vllm:kv_cache_usage_perc{{engine="0"}} 0.97
        vllm:kv_cache_usage_perc{{engine="1"}} 0.5
        vllm:gpu_cache_usage_perc 0.97
        vllm:num_preemptions_total {n}
        vllm:num_preemptions_created 1.7e+09
        vllm:prefix_cache_hits_total {n}e+01
        vllm:prefix_cache_queries_total {n}00 1700000000000
        """,
    "sglang": """
        sglang_num_queue_reqs{{priority=""}} 7
        sglang_num_queue_reqs{{priority="1"}} 7
        sglang:token_usage 0.97
        sglang:num_retracted_requests_total {n}
        sglang:cached_tokens_total {n}0
        sglang:prompt_tokens_total {n}00
        """,
    "llama.cpp": "llamacpp:requests_deferred 7\nllamacpp:prompt_tokens_total {n}\n",
    "tgi": "tgi_queue_size 7\r\ntgi_batch_current_size NaN\r\n",
}
NAMES = ("server_queue.max", "server_kv_usage", "server_preemptions", "server_cache_hit_rate")


@pytest.mark.parametrize("engine", PAGES)
def test_a_failed_gate_says_what_the_server_told(ikbench, server, engine):
    server.engine = engine
    server.metrics = lambda: PAGES[engine].format(n=len(server.bodies))
    run = ikbench.run(serve(server.url, ["ttft.min <= 1ns"], **WATCHED))
    got, reason = values(run.case), run.gates[0]["reason"]
    assert run.verdicts == ["FAIL"] and "queue grew to 7 requests" in reason
    if engine in ("vllm", "sglang"):
        assert [got[name] for name in NAMES] == [7, 0.97, got["requests"], pytest.approx(0.1)]
        assert "KV cache filled to 97%" in reason and "preempted requests" in reason
    else:
        assert [got[name] for name in NAMES] == [7, None, None, None]


def test_a_missing_page_or_a_restart_is_no_zero(ikbench, server):
    server.engine = "sglang"
    gates = ["server_preemptions == 0"]
    run = ikbench.run(serve(server.url, gates, **WATCHED))
    assert run.verdicts == ["NOT RUN"] and "--enable-metrics" in run.gates[0]["reason"]
    totals = iter([5, 0])
    server.metrics = lambda: f"sglang:num_retracted_requests_total {next(totals, 5)}"
    run = ikbench.run(serve(server.url, gates, **WATCHED))
    assert run.verdicts == ["NOT RUN"] and "restart" in run.gates[0]["reason"]


def test_a_page_that_hangs_for_much_of_the_load_passes_nothing(ikbench, server):
    delays = iter([0, 0, 1.5])

    def page():
        time.sleep(next(delays, 0))
        return "vllm:num_requests_waiting 0"

    server.metrics = page
    run = ikbench.run(serve(server.url, ["server_queue.max == 0"], **WATCHED | {"duration": "3s"}))
    assert run.verdicts == ["UNPROVEN"] and "there is no reading for" in run.gates[0]["reason"]


def test_an_idle_server_gives_no_finding_and_a_chart(ikbench, server):
    server.metrics = lambda: "vllm:num_requests_waiting 0\nvllm:num_preemptions_total 9"
    gates = ["server_queue.max == 0", "server_preemptions == 0"]
    run = ikbench.run(serve(server.url, gates, **WATCHED), "--report", "html=page.html")
    assert run.verdicts == ["PASS", "PASS"] and "queue" not in notes_of(run, run.case)
    assert "queue over time" in (ikbench.folder / "page.html").read_text()


def test_energy_is_that_of_the_gpus_in_use(ikbench, server):
    gpus = [
        fake_machine.healthy(watts=watts, processes=busy)
        for watts, busy in ((300, 1), (70, 0), (200, 2))
    ]
    fake_machine.install(ikbench, *gpus)
    got = values(ikbench.run(serve(server.url, **WATCHED | {"duration": "2.1s"})).case)
    assert got["gpu_power"] == pytest.approx(500, rel=0.05)
    assert got["energy_per_token"] == pytest.approx(500 / got["token_rate"], rel=0.2)


def test_a_services_start_up_can_be_gated(ikbench):
    program = Path(__file__).with_name("llm_server.py")
    script = f"sleep 0.3; exec {sys.executable} {program} ${{service.port}}"
    service = {"run": ["sh", "-c", script], "ready": "/health"}
    gates = ["service_startup >= 300ms", "service_startup <= 100ms"]
    assert ikbench.run(serve(None, gates, keys={"service": service})).verdicts == ["PASS", "FAIL"]
    other = one("command", gates, service=service, samples=2, with_={"run": "true"})
    assert ikbench.run(other).verdicts == ["PASS", "FAIL"]


def test_a_terminal_shows_the_rate_the_latency_and_the_errors(ikbench, server):
    server.fault = lambda h: h.number == 3 and h.answer(500, {})
    ours, theirs = pty.openpty()
    ikbench.env["TERM"] = "xterm"
    suite = serve(server.url, requests=None, duration="1.5s", max_error_rate=0.5)
    with ikbench.start(suite, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"Evidence" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert process.returncode == 0
    assert b" req/s, ttft " in shown and b"in flight, 1 failed" in shown


def test_a_search_draws_its_levels(ikbench, server):
    given = {"search": {"over": "concurrency", "from": 1, "to": 4}, "slo": ["ttft.p90 <= 1h"]}
    ikbench.run(serve(server.url, workload="serve_capacity", **given), "--report", "html=page.html")
    page = (ikbench.folder / "page.html").read_text()
    assert "ttft.p90 at each level of the search" in page and ">capacity<" in page
