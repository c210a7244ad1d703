"""A server that does less than it was asked passes no gate, and an ordinary one is not refused."""

import json
import time

import llm_server
import pytest
from driver import one, values
from serving import notes_of, serve


def reading_at_most(tokens):
    def fault(handler):
        del handler.words[tokens:]
        return False

    return fault


@pytest.mark.parametrize(
    ("engine", "setting"), [("ollama", "OLLAMA_CONTEXT_LENGTH"), ("vllm", "context length")]
)
def test_a_cut_prompt_is_an_error(ikbench, server, engine, setting):
    server.engine, server.fault = engine, reading_at_most(300)
    run = ikbench.run(serve(server.url, ["ttft <= 1h"], prompt_tokens=700))
    assert (run.code, run.verdicts) == (4, ["NOT RUN"])
    assert "read 305 tokens of one that had 700" in run.case["reason"]
    assert setting in run.case["reason"]
    assert ikbench.run(serve(server.url, ["ttft.max <= 1h"], prompt_tokens=312)).code == 0


@pytest.mark.parametrize(
    ("row", "source"),
    [
        ({"prompt": "word " * 600}, {"prompts": "rows.jsonl"}),
        (
            {"timestamp": 0, "input_length": 600, "output_length": 4, "hash_ids": [1]},
            {"trace": "rows.jsonl", "trace_unit": "s", "trace_block": 512},
        ),
    ],
)
def test_a_files_prompt_may_not_be_cut_either(ikbench, server, row, source):
    server.fault = reading_at_most(200)
    ikbench.write("rows.jsonl", json.dumps(row))
    assert "the server cut" in ikbench.run(serve(server.url, **source)).case["reason"]


@pytest.mark.parametrize(
    ("tokens", "length", "verdict"),
    [(20, None, "UNPROVEN"), (20, "natural", "PASS"), (37, "exact", "PASS")],
)
def test_short_replies_prove_nothing_that_depends_on_length(
    ikbench, server, tokens, length, verdict
):
    server.tokens = tokens
    gates = ["e2e.max <= 1h", "time <= 1h", "ttft.max <= 1h"]
    run = ikbench.run(serve(server.url, gates, output_tokens=40, output_length=length))
    assert run.verdicts == [verdict, verdict, "PASS"]
    assert ("output_length: natural" in run.gates[0]["reason"]) == (verdict == "UNPROVEN")


@pytest.mark.parametrize(("length", "verdict"), [("exact", "UNPROVEN"), ("natural", "PASS")])
def test_nor_do_they_prove_a_capacity(ikbench, server, length, verdict):
    server.tokens = 2
    gate = {"check": "capacity >= 1", "confidence": "none"}
    search = {"over": "concurrency", "from": 1, "to": 2}
    suite = serve(
        server.url, [gate], "serve_capacity", search=search, slo="e2e <= 1h", output_length=length
    )
    assert ikbench.run(suite).verdicts == [verdict]


def test_a_part_of_the_load_passes_nothing(ikbench, server):
    suite = serve(
        server.url, ["failed == 0"], keys={"budget": "50ms"}, requests=None, duration="1h"
    )
    run = ikbench.run(suite)
    assert run.verdicts == ["UNPROVEN"] and "raise `budget`" in run.gates[0]["reason"]


def test_an_unchecked_cache_is_said_to_be_so(ikbench, server):
    run = ikbench.run(serve(server.url))
    assert "nothing confirms" not in notes_of(run, run.case)
    server.engine, server.reports_usage = "openai", False
    run = ikbench.run(serve(server.url))
    assert "nothing confirms" in notes_of(run, run.case)


class Hosted(llm_server.Handler):
    """Has its API at `base`, and refuses what `server.refusal` names."""

    def do_GET(self):
        lists = self.server.lists and self.path == f"{self.server.base}/models?v=1"
        self.answer(*((200, {"data": [{"id": "tiny"}]}) if lists else (404, {})))

    def do_POST(self):
        self.body = body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != f"{self.server.base}/chat/completions?v=1":
            return self.answer(404, {})
        if refusal := self.server.refusal(body):
            return self.answer(refusal[0], {"error": {"message": refusal[1]}})
        self.server.bodies.append(body)
        self.begin()
        self.token("4")
        self.token("", "length")
        return self.end()


def hosted(server, base="/v1", lists=True, refusal=lambda _: None):
    server.RequestHandlerClass = Hosted
    server.base, server.lists, server.refusal = base, lists, refusal


def sums(ikbench, url):
    ikbench.write("sums.jsonl", '{"question": "2 + 2?", "answer": "4"}\n' * 3)
    return one("serve_quality", with_={"url": url, "model": "tiny", "tasks": "sums.jsonl"})


@pytest.mark.parametrize("lists", [True, False])
@pytest.mark.parametrize(("given", "base"), [("/v2/compat/", "/v2/compat"), ("/team", "/team/v1")])
def test_a_base_is_found_with_or_without_v1(ikbench, server, given, base, lists):
    hosted(server, base, lists)
    url = f"{server.url}{given}?v=1"
    assert ikbench.run(serve(url, model="tiny")).code == 0
    assert values(ikbench.run(sums(ikbench, url)).case)["accuracy"] == 1


def test_a_wrong_base_is_shown(ikbench, server):
    hosted(server)
    reason = ikbench.run(serve(f"{server.url}/nowhere?v=1", model="tiny")).case["reason"]
    assert "HTTP 404" in reason and "/nowhere/chat/completions" in reason


@pytest.mark.parametrize(
    "refusal",
    [
        lambda body: "max_tokens" in body and (400, "Use 'max_completion_tokens' instead."),
        lambda body: body["max_tokens"] < 8 and (422, "That leaves no room to think."),
        lambda body: "temperature" in body and (400, "Only the default temperature is supported."),
    ],
)
def test_a_particular_server_is_not_refused(ikbench, server, refusal):
    hosted(server, refusal=refusal)
    assert ikbench.run(serve(f"{server.url}?v=1")).code == 0
    assert server.bodies[-1].get("max_tokens", server.bodies[-1].get("max_completion_tokens")) == 8
    run = ikbench.run(sums(ikbench, f"{server.url}?v=1"))
    assert values(run.case)["accuracy"] == 1
    assert ("not greedy" in notes_of(run, run.case)) == ("temperature" not in server.bodies[-1])


def test_a_busy_server_is_asked_again_for_quality(ikbench, server):
    replies = iter([None, (429, "busy"), (503, "busy")])
    hosted(server, refusal=lambda _: next(replies, None))
    assert values(ikbench.run(sums(ikbench, f"{server.url}?v=1")).case)["accuracy"] == 1
    assert len(server.bodies) == 3


def test_a_server_with_no_usage_is_not_taken_at_its_word(ikbench, server):
    server.engine, server.reports_usage = "openai", False
    gates = ["e2e.max <= 1h"]
    long = {"prompt_tokens": 3000, "requests": 2}
    assert ikbench.run(serve(server.url, gates, **long)).verdicts == ["UNPROVEN"]
    assert ikbench.run(serve(server.url, gates, prompt_length="unchecked", **long)).code == 0
    server.bundle = 4
    assert ikbench.run(serve(server.url, gates, output_tokens=40)).verdicts == ["PASS"]
    server.tokens = 12
    assert ikbench.run(serve(server.url, gates, output_tokens=40)).verdicts == ["UNPROVEN"]


def test_a_cut_prompt_without_spaces_is_seen_by_both_workloads(ikbench, server):
    ikbench.write("rows.jsonl", json.dumps({"prompt": "山川" * 500}))  # One word, to this server.
    assert "the server cut" in ikbench.run(serve(server.url, prompts="rows.jsonl")).case["reason"]
    run = ikbench.run(one("serve_quality", with_={"url": server.url, "prompts": "rows.jsonl"}))
    assert "the server cut prompt 1 short" in run.case["reason"]


def test_a_stream_that_does_not_show_its_pace_passes_no_gate_on_it(ikbench, server):
    gates = ["slo_attainment >= 1%", "tpot.min <= 1h"]
    suite = serve(server.url, gates, slo=["tpot <= 1h"], requests=3, keys={"warmup": 0})
    server.bundle = 8
    assert ikbench.run(suite).verdicts == ["UNPROVEN", "NOT RUN"]

    def burst(handler):
        handler.begin()
        time.sleep(0.3)
        handler.write(b'data: {"choices": [{"delta": {"content": " a"}}]}\n\n' * 7)
        time.sleep(0.0002)
        handler.token(finish="length")
        handler.end()

    server.fault = burst
    assert ikbench.run(suite).code == 3


def test_a_search_or_a_trace_that_ends_early_passes_nothing(ikbench, server):
    search = {"over": "concurrency", "from": 1, "to": 2}
    more = {"search": search, "slo": ["ttft <= 1h"], "requests": None, "duration": "1h"}
    suite = serve(server.url, ["capacity >= 1"], "serve_capacity", {"budget": "200ms"}, **more)
    assert ikbench.run(suite).verdicts == ["UNPROVEN"]
    ikbench.write("t.csv", "timestamp,input_length,output_length\n0,30,3\n")
    more = {"trace": "t.csv", "trace_unit": "s", "requests": None, "duration": "1h"}
    run = ikbench.run(serve(server.url, ["failed == 0"], **more))
    assert "the trace ends long before" in run.gates[0]["reason"]


@pytest.mark.parametrize(("body", "words"), [({"n": 2}, "several"), ({"model": "b"}, "another")])
def test_extra_body_cannot_change_what_the_record_says(ikbench, server, body, words):
    assert words in ikbench.refuse(serve(server.url, model="a", extra_body=body))
