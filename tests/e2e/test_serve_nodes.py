"""One `serve` load from several nodes."""

import collections
import csv
import json
import subprocess
from pathlib import Path

import pytest
from driver import eventually, values
from ranks import case_of, start_rank
from serving import requests_of, serve
from slurm_cluster import running

NODES = ["n1", "n2", "n3"]


def from_nodes(ikbench, url, **parameters):
    suite = serve(url, keys={"nodes": "all", "warmup": 0}, **parameters)
    ranks = [start_rank(ikbench, node, suite, ",".join(NODES)) for node in NODES]
    cases = [case_of(rank) for rank in ranks]
    assert [case["status"] for case in cases] == ["ok"] * 3, cases[0].get("reason")
    return cases


def data_of(ikbench, case):
    record = ikbench.folder / "runs" / case["evidence_id"] / "evidence.json"
    return json.loads(record.read_text())["data"]


def rows_of(ikbench, case):
    with (ikbench.folder / "runs" / case["evidence_id"] / "requests.csv").open() as table:
        return list(csv.DictReader(table))


def sent_by_each(ikbench, case):
    return [each["requests"] for each in data_of(ikbench, case)["effective"]["client_nodes"]]


def test_the_nodes_send_between_them_what_one_would_have_sent(ikbench, server):
    lengths = {"distribution": "uniform", "min": 40, "max": 400}
    load = {"rate": 40, "requests": 40, "seed": 7, "prompt_tokens": lengths, "shared_prefix": 20}
    alone = ikbench.run(serve(server.url, **load))
    cases = from_nodes(ikbench, server.url, **load)

    def schedule(rows):
        return sorted((row["conversation"], row["scheduled"], row["prompt_tokens"]) for row in rows)

    rows = [row for case in cases for row in rows_of(ikbench, case)]
    assert schedule(rows) == schedule(requests_of(alone, alone.case))
    assert sent_by_each(ikbench, cases[0]) == [14, 13, 13]
    figures = values(cases[0])
    assert figures == values(cases[1]) == values(cases[2])
    for exact in ("requests", "failed", "prompt_tokens", "output_tokens"):
        assert figures[exact] == values(alone.case)[exact]
    span = max(float(row["end"]) for row in rows) - min(float(row["sent"]) for row in rows)
    assert figures["token_rate"] == pytest.approx(40 * 8 / span, rel=1e-3)
    waits = sorted(float(row["first_token"]) - float(row["scheduled"]) for row in rows)
    assert 0.99 * waits[19] <= figures["ttft"] <= 1.01 * waits[20]

    prompts = [body["messages"][0]["content"] for body in server.bodies[-40:]]
    assert len(set(prompts)) == 40
    assert len({tuple(prompt.split()[:20]) for prompt in prompts}) == 1
    starts = [data_of(ikbench, case)["effective"]["monotonic_start"] for case in cases]
    assert max(starts) - min(starts) < 0.05


@pytest.mark.parametrize(
    ("concurrency", "shares"), [(1, [24, 0, 0]), (4, [12, 6, 6]), (6, [8, 8, 8])]
)
def test_a_concurrency_is_of_all_the_nodes_together(ikbench, server, concurrency, shares):
    server.ttft = 0.05
    case = from_nodes(ikbench, server.url, concurrency=concurrency, requests=24)[0]
    data = data_of(ikbench, case)
    assert sent_by_each(ikbench, case) == shares
    assert data["effective"]["peak_concurrency"] == concurrency
    idle = [node for node, share in zip(NODES, shares, strict=True) if share == 0]
    assert [node for node in idle if node in " ".join(data["findings"])] == []


def test_stages_and_turns_are_added_up(ikbench, server):
    stages = [{"concurrency": 1, "duration": "300ms"}, {"concurrency": 2, "duration": "700ms"}]
    cases = from_nodes(ikbench, server.url, requests=None, stages=stages, turns=2)
    rows = [row for case in cases for row in rows_of(ikbench, case)]
    figures = values(cases[0])
    assert figures["requests"] == figures["stage1_requests"] + figures["stage2_requests"]
    assert (figures["requests"], sent_by_each(ikbench, cases[0])[2]) == (len(rows), 0)
    assert figures["conversations"] == len({row["conversation"] for row in rows})


def test_a_short_reply_to_one_node_lets_no_node_pass(ikbench, server):
    server.tokens = 2
    suite = serve(server.url, ["e2e < 1min"], keys={"nodes": "all"}, concurrency=1)
    ranks = [start_rank(ikbench, node, suite) for node in NODES[:2]]
    for rank in ranks:
        (gate,) = json.loads(rank.communicate(timeout=60)[0])["gates"]
        assert (gate["verdict"], "12 of 12 replies" in gate["reason"]) == ("UNPROVEN", True)


def test_the_first_node_watches_the_server_until_the_last_has_ended(ikbench, server):
    server.ttft = 1.5
    server.metrics = lambda: f"vllm:num_requests_waiting {50 * (len(server.bodies) > before + 1)}\n"
    before = 10**6
    ikbench.write("t.csv", "TIMESTAMP,ContextTokens,GeneratedTokens\n0,64,8\n2.5,64,8\n")
    server.fault = lambda handler: note(handler) or False

    def note(handler):
        nonlocal before
        if handler.body["max_tokens"] == 8:
            before = min(before, len(server.bodies) - 1)

    load = {
        "trace": "t.csv",
        "trace_unit": "s",
        "requests": None,
        "prompt_tokens": None,
        "output_tokens": None,
    }
    suite = serve(
        server.url,
        ["server_queue.max <= 5"],
        keys={"nodes": "all", "warmup": 0},
        server_metrics=True,
        **load,
    )
    ranks = [start_rank(ikbench, node, suite) for node in NODES[:2]]
    first, second = [json.loads(rank.communicate(timeout=60)[0])["gates"][0] for rank in ranks]
    assert first["verdict"] == "FAIL", first["reason"]
    assert "only n1 watches the server" in second["reason"]


def test_each_node_takes_every_server_in_turn(ikbench, server):
    for case in from_nodes(
        ikbench, [f"{server.url}/{path}" for path in ("", "v1", "v1/")], rate=50, requests=18
    ):
        assert collections.Counter(
            row["server"] for row in rows_of(ikbench, case)
        ) == dict.fromkeys("123", 2)


def errors_of(ikbench, suite):
    ranks = [start_rank(ikbench, node, suite) for node in NODES[:2]]
    return " ".join(case_of(rank)["reason"] for rank in ranks)


def test_a_cap_on_a_rate_is_an_error(ikbench, server):
    assert "remove `concurrency`" in errors_of(ikbench, serve(server.url, rate=10, concurrency=2))
    assert server.bodies == []


def test_a_file_that_differs_between_the_nodes_is_an_error(ikbench, server):
    ranks = []
    for node in NODES[:2]:
        (ikbench.folder / "p.jsonl").write_text(json.dumps({"prompt": f"hello from {node}"}))
        suite = serve(server.url, prompts="p.jsonl", prompt_tokens=None)
        ranks.append(start_rank(ikbench, node, suite))
        eventually(lambda: list(ikbench.folder.glob("group/*-0-0.0")))
    assert "p.jsonl is not the same on n2 as on n1" in case_of(ranks[0])["reason"]
    assert case_of(ranks[1])["status"] == "error"


FAST_CLOCK = """
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
int clock_gettime(clockid_t clock, struct timespec* time) {
  int status = syscall(SYS_clock_gettime, clock, time);
  if (clock == CLOCK_REALTIME) time->tv_sec += 3;
  return status;
}
"""


def test_clocks_that_differ_are_an_error(ikbench, server):
    suite = serve(server.url, rate=10)
    first = start_rank(ikbench, "n1", suite)
    library = ikbench.folder / "fast_clock.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=FAST_CLOCK, text=True, check=True)
    ikbench.env["LD_PRELOAD"] = str(library)
    second = start_rank(ikbench, "n2", suite)
    assert "the clocks of n1 and n2 differ by at least" in case_of(first)["reason"]
    assert case_of(second)["status"] == "error"
    assert len(server.bodies) == 2  # Each node's first request, which comes before the load.


def test_a_long_load_stops_soon_after_a_node_has_ended(ikbench, server):
    suite = serve(server.url, rate=20, requests=None, duration="10min")
    ranks = [start_rank(ikbench, node, suite) for node in NODES[:2]]
    eventually(lambda: len(server.bodies) > 20)
    (ikbench.folder / "group/ended.n2").touch()
    assert ["the run on n2 has ended" in case_of(rank)["reason"] for rank in ranks] == [True] * 2


def test_a_node_that_ends_is_named(ikbench, server):
    (ikbench.folder / "group").mkdir()
    (ikbench.folder / "group/ended.n2").touch()
    rank = start_rank(ikbench, "n1", serve(server.url, keys={"nodes": "all"}))
    assert (case_of(rank)["reason"], server.bodies) == ("the run on n2 has ended", [])


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"nodes": "pairs"}, "write `nodes: all`"),
        ({"nodes": "all", "service": {"run": ["true"]}}, "a `service` of its own"),
    ],
)
def test_what_cannot_be_spread_is_refused(ikbench, keys, words):
    done = ikbench.call("list", ikbench.suite_path(serve("http://127.0.0.1:9", keys=keys)))
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


# It listens on the cluster's own bridge, and tells who called when.
SERVER = """
import json, sys, threading, time, llm_server
calls = []
server = llm_server.Server(0, "10.77.0.254")
def note(handler):
    calls.append((handler.client_address[0], time.monotonic()))
    return False
server.fault = note
threading.Thread(target=server.serve_forever, daemon=True).start()
print(server.url, flush=True)
sys.stdin.read()
print(json.dumps(calls))
"""


def test_a_load_from_three_slurm_nodes_arrives_at_the_rate_asked_for(ikbench):
    with running(ikbench, namespaces=True) as cluster:
        server = cluster.start(
            f"PYTHONPATH={Path(__file__).parent}", "/usr/bin/python3", "-Bc", SERVER, stdin=True
        )
        load = {"rate": 30, "arrival": "constant", "duration": "4s", "requests": None}
        gates = ["requests == 120", "failed == 0"]
        suite = serve(server.stdout.readline().strip(), gates, keys={"nodes": "all"}, **load)
        code, report, console = cluster.run(suite, "--report=html=page.html")
        calls = json.loads(server.communicate("", timeout=30)[0])[-120:]
    assert code == 0, console
    compared = ikbench.call("compare", "last:5", "latest", "--metric=ttft")
    assert compared.returncode != 0, "the nodes' runs of one load were compared with each other"
    assert console.count("p50/p90/p99") == 1
    name = report["suites"][0]
    assert "add --label trial_node=NAME" in ikbench.call("history", name).stderr
    assert "over 1 run" in ikbench.call("history", name, "--label=trial_node=n1").stdout
    assert [trial["nodes"] for trial in report["trials"]] == [NODES]
    assert collections.Counter(address for address, _ in calls) == {
        f"10.77.0.{n}": 40 for n in "123"
    }
    # Between medians, so that a moment in which this machine stalls does not count.
    behind = [time - i / 30 for i, (_, time) in enumerate(calls)]
    early, late = sorted(behind[:40])[20], sorted(behind[80:])[20]
    assert 80 / (80 / 30 + late - early) == pytest.approx(30, rel=0.05)


def test_the_report_gives_the_cause_on_the_node_whose_setup_failed(ikbench):
    keys = {"nodes": "all", "setup": ["sh", "-c", 'test "$SLURMD_NODENAME" != n2']}
    with running(ikbench) as cluster:
        code, _, console = cluster.run(serve("http://127.0.0.1:9", keys=keys))
    assert (code, "setup" in console) == (4, True), console
