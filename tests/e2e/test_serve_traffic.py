"""Mixed work, stages, soaks and several threads, as a scripted server sees them."""

import json
import statistics

import pytest
from driver import one, values
from serving import notes_of, requests_of, serve

COLD = {"warmup": 0}


def lengths_in(server):
    pairs = zip(server.prompts, server.bodies, strict=True)
    return [(len(words) + 5, body["max_tokens"]) for words, body in pairs]


def test_lengths_follow_their_distributions(ikbench, server):
    server.ttft = server.tpot = 0
    given = {
        "prompt_tokens": {"distribution": "lognormal", "median": 50, "p95": 150, "min": 12},
        "output_tokens": {"distribution": "Uniform", "min": 2, "max": 5},
    }
    run = ikbench.run(serve(server.url, keys=COLD, requests=600, seed=1, **given))
    assert run.code == 0, run.console
    prompts, replies = zip(*lengths_in(server), strict=True)
    assert statistics.median(prompts) == pytest.approx(50, rel=0.1)
    assert statistics.quantiles(prompts, n=20)[-1] == pytest.approx(150, rel=0.15)
    assert min(prompts) == 12
    assert [replies.count(n) for n in (2, 3, 4, 5)] == pytest.approx([150] * 4, rel=0.25)
    assert values(run.case)["prompt_tokens.max"] == max(prompts)


def test_a_seed_repeats_the_load_on_any_number_of_threads_but_not_its_words(ikbench, server):
    def shape(**more):
        given = {
            "prompt_tokens": {"distribution": "normal", "mean": 60, "stddev": 7.5},
            "output_tokens": {"distribution": "uniform", "min": 2, "max": 9},
            "turns": {"distribution": "uniform", "min": 1, "max": 3},
        }
        run = ikbench.run(serve(server.url, rate=200, requests=60, **given, **more))
        assert run.code == 0, run.console  # So no prompt was in the server's cache.
        return sorted(
            (
                int(row["conversation"]),
                row["turn"],
                row["prompt_tokens"],
                row["output_tokens"],
                row["turn"] == "1" and row["scheduled"],
            )
            for row in requests_of(run, run.case)
        )

    first = shape(seed=5, client_threads=1)
    assert len(first) == 60
    assert shape(seed=5, client_threads=4) == first
    assert shape(seed=6) != first
    assert shape() != shape()


def test_threads_share_one_cap(ikbench, server):
    server.ttft = 0.02
    run = ikbench.run(serve(server.url, rate=1000, concurrency=3, requests=30, client_threads=5))
    assert (run.code, server.peak, values(run.case)["requests"]) == (0, 3, 30)
    assert run.case["metrics"]["e2e"]["n"] == 30
    assert "bottleneck" not in notes_of(run, run.case)


def test_stages_keep_their_schedule_and_each_has_its_figures(ikbench, server):
    server.service_time = 0.02
    stages = [
        {"name": "steady", "rate": 10, "duration": "1s"},
        {"name": "burst", "rate": "200/s", "duration": "250ms"},
        {"rate": 0, "duration": "1.5s"},
        {"name": "after", "rate": 40, "duration": "1s", "ramp": True},
    ]
    checks = [
        "burst_ttft.p90 <= 2 * steady_ttft.p90",
        "after_ttft <= burst_ttft / 2",
        "stage3_requests == 0",
    ]
    gates = [{"check": check, "confidence": "none"} for check in checks]
    suite = serve(server.url, gates, keys=COLD, stages=stages, arrival="constant", requests=None)
    run = ikbench.run(suite, "--report", "html=page.html", "--report", "markdown=page.md")
    assert run.verdicts == ["FAIL", "PASS", "PASS"], run.console
    due = [n / 10 for n in range(10)] + [1 + n / 200 for n in range(50)]
    due += [2.75 + (n / 20) ** 0.5 for n in range(20)]
    assert [float(row["scheduled"]) for row in requests_of(run, run.case)] == pytest.approx(
        due, abs=1e-5
    )
    start = run.record(run.case["evidence_id"])["data"]["effective"]["monotonic_start"]
    late = [began - start - time for began, time in zip(server.began, due, strict=True)]
    assert min(late) >= 0 and statistics.median(late) < 0.1
    got = values(run.case)
    assert [got[f"{name}_requests"] for name in ("steady", "burst", "after")] == [10, 50, 20]
    assert got["burst_request_rate"] <= 56  # What the server did, and not what it was offered.
    assert got["stage3_request_rate"] > 0
    page = (ikbench.folder / "page.html").read_text()
    assert all(text in page for text in ("load over time", "ttft over time", ">burst<", "a: burst"))
    assert "| a: burst |" in (ikbench.folder / "page.md").read_text()
    assert "  burst " in run.console and "p50/p90/p99" in run.console


@pytest.mark.parametrize("threads", [1, 3])
def test_stages_of_concurrency_rise_and_fall(ikbench, server, threads):
    server.ttft = 0.03
    stages = [{"concurrency": n, "duration": "500ms"} for n in (1, 6, 2)]
    run = ikbench.run(serve(server.url, stages=stages, requests=None, client_threads=threads))
    assert run.code == 0, run.console
    spans = [(float(row["sent"]), float(row["end"])) for row in requests_of(run, run.case)]
    most = [0, 0, 0]
    for sent, _ in spans:
        stage = min(int(sent * 2), 2)
        most[stage] = max(most[stage], sum(start <= sent < end for start, end in spans))
    assert (most, server.peak) == ([1, 6, 2], 6)


def test_short_replies_leave_a_stages_gates_unproven_too(ikbench, server):
    server.tokens = 2
    stages = [{"rate": 50, "duration": "200ms"}]
    run = ikbench.run(serve(server.url, ["stage1_e2e.max <= 1h"], stages=stages, requests=None))
    assert run.verdicts == ["UNPROVEN"]


def test_a_stage_is_not_judged_by_its_few_survivors(ikbench, server):
    server.fault = lambda h: h.number > 42 and h.answer(503, {"message": "busy"})
    stages = [{"rate": 100, "duration": "400ms"}, {"rate": 20, "duration": "500ms"}]
    gates = ["stage1_e2e.max <= 1h", "stage2_e2e.max <= 1h"]
    given = {"stages": stages, "requests": None, "max_error_rate": 0.2, "concurrency": 1}
    run = ikbench.run(serve(server.url, gates, keys=COLD, **given))
    assert run.verdicts == ["PASS", "UNPROVEN"]
    assert "8 of this stage's 10 requests failed" in run.gates[1]["reason"]


def test_a_stage_that_sent_nothing_passes_nothing(ikbench, server):
    server.ttft = 0.8
    stages = [{"concurrency": n, "duration": "300ms"} for n in (2, 1)]
    run = ikbench.run(serve(server.url, ["stage2_failed == 0"], stages=stages, requests=None))
    assert run.verdicts == ["UNPROVEN"] and "  stage2 " in run.console


def test_a_load_goes_on_after_a_stall_that_its_error_rate_allows(ikbench, server):
    server.fault = lambda h: h.number <= 5 and h.stream(h.body["max_tokens"], 3)
    stages = [{"rate": n, "duration": t} for n, t in ((50, "100ms"), (0, "1.5s"), (50, "200ms"))]
    given = {"stages": stages, "requests": None, "max_error_rate": 0.5, "request_timeout": "1s"}
    run = ikbench.run(serve(server.url, keys=COLD, **given))
    got = values(run.case)
    assert (run.code, got["failed"], got["stage3_requests"]) == (0, 5, 10), run.console


def test_drift_is_found_with_its_time(ikbench, server):
    def slow_down(handler):
        handler.stream(handler.body["max_tokens"], 0.02 if handler.number <= 180 else 0.08)

    server.fault = slow_down
    suite = serve(
        server.url,
        ["ttft_drift <= 20%"],
        keys=COLD,
        rate=100,
        requests=300,
        arrival="constant",
        output_tokens=2,
    )
    run = ikbench.run(suite)
    assert run.verdicts == ["FAIL"], run.console
    assert "`ttft` drifted" in run.gates[0]["reason"] and "since about 1." in run.gates[0]["reason"]


def test_whole_replies_give_e2e_and_rates_alone(ikbench, server):
    matrix = {"matrix": {"api": ["chat", "completions"]}}
    run = ikbench.run(
        serve(server.url, ["ttft <= 1h"], keys=matrix, stream=False, slo=["e2e <= 1h"])
    )
    assert run.verdicts == ["NOT RUN"] * 2 and "`stream` is false" in run.gates[0]["reason"]
    for case in run.report["cases"]:
        got = values(case)
        assert (got["output_tokens"], got["slo_attainment"], got["e2e.min"] >= 0.01) == (8, 1, True)
        assert got["token_rate"] == pytest.approx(96 / got["time"])
    server.reports_usage = False
    run = ikbench.run(serve(server.url, ["token_rate >= 0/s"], stream=False))
    assert run.verdicts == ["NOT RUN"]
    server.fault = lambda h: h.answer(200, {"choices": [{"message": {"content": ""}}]})
    assert "held no token" in ikbench.run(serve(server.url, stream=False)).case["reason"]


def test_each_row_goes_to_its_model_where_the_server_has_several(ikbench, server):
    server.models = ("base", "=lora")
    lines = [{"prompt": "one", "model": "=lora"}, {"prompt": "two", "model": "base"}]
    path = str(ikbench.write("rows.jsonl", "\n".join(map(json.dumps, lines))))
    run = ikbench.run(serve(server.url, keys=COLD, prompts=path, requests=2))
    assert [body["model"] for body in server.bodies] == ["=lora", "base"], run.console
    assert [row["model"] for row in requests_of(run, run.case)] == ["'=lora", "base"]
    ikbench.run(serve(server.url, keys=COLD, prompts=path, requests=2, model="base"))
    assert [body["model"] for body in server.bodies[2:]] == ["base", "base"]
    server.models = ("=lora", "other")
    assert (
        "'base', which the server does not list"
        in ikbench.run(serve(server.url, prompts=path)).case["reason"]
    )


def test_prompts_as_they_are_may_be_cached_but_not_by_the_warm_up(ikbench, server):
    path = str(ikbench.write("rows.jsonl", json.dumps({"prompt": "word " * 50})))
    run = ikbench.run(serve(server.url, prompts=path, cache="as_is", requests=2))
    assert run.code == 0, run.console
    assert server.bodies[-1]["messages"] == [{"role": "user", "content": "word " * 50}]
    assert [row["cached_tokens"] for row in requests_of(run, run.case)] == ["0", "50"]


def test_every_distribution_has_p90_and_p999(ikbench, server):
    gates = [{"check": "itl.p90 <= itl.p999", "confidence": "none"}]
    run = ikbench.run(serve(server.url, gates, slo=["e2e.p999 <= 1h"]))
    got = values(run.case)
    assert run.verdicts == ["PASS"]
    assert (
        got["e2e"]
        <= got["e2e.p90"]
        <= got["e2e.p95"]
        <= got["e2e.p99"]
        <= got["e2e.p999"]
        <= got["e2e.max"]
    )


def test_an_older_suites_own_axis_keeps_its_meaning(ikbench, server):
    suite = serve(
        server.url, keys={"matrix": {"cache": ["on", "off"]}}, headers={"X-Cache": "${cache}"}
    )
    assert ikbench.run(suite).code == 0
    assert server.headers["X-Cache"] == "off"


def test_the_cases_of_an_older_suites_own_axis_keep_their_own_baselines(ikbench, server):
    suite = serve(server.url, keys={"matrix": {"stream": ["a", "b"]}}, headers={"X": "${stream}"})
    first = ikbench.run(suite)
    suite["defaults"] = {"with": {"cache": "any"}}
    second = ikbench.run(suite, "--baseline", "last:1")
    for each in second.report["comparisons"]:
        sources = second.record(each["evidence_id"])["data"]["sources"]
        cited = {name for name, case in first.cases.items() if case["evidence_id"] in str(sources)}
        assert cited == {each["case"]}, second.console
    assert len(second.report["comparisons"]) == 2 and "not compared" not in second.console


def stage(**keys):
    return {"stages": [{"rate": 1, "duration": "1s"}, keys]}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prompt_tokens": {"min": 1, "max": 2}}, "a map with no `distribution`"),
        ({"prompt_tokens": {"distribution": "normall"}}, "did you mean 'normal'"),
        ({"prompt_tokens": {"distribution": "normal", "mean": 9}}, "needs `mean` and `stddev`"),
        ({"turns": {"distribution": "lognormal", "mean": 9}}, "has no 'mean'"),
        ({"turns": {"distribution": "uniform", "min": 9, "max": 2}}, "`max` is below `min`"),
        ({"turns": 2, "think_time": {"distribution": "uniform", "min": 1, "max": "2s"}}, "unit"),
        ({"turns": "all"}, "the turns of a file"),
        ({"think_time": "1s"}, "add `turns`"),
        ({"cache": "as_is"}, "add `prompts`"),
        ({"stream": False, "slo": ["ttft <= 1s"]}, "has only `e2e`"),
        ({"url": []}, "from 1 to 256"),
        ({"url": ["http://127.0.0.1:1", "b:1"]}, "must start with http"),
        ({"stages": {"rate": 1}}, "a list of 1 to 32"),
        ({"stages": [{"rate": 0, "duration": "1s"}]}, "would send no request"),
        (stage(rate=1), "no `duration`"),
        (stage(concurrency=1, duration="1s"), "so all must"),
        (stage(rate=1, duraton="1s"), "did you mean 'duration'"),
        (stage(rate=1, duration="1s", name="stage1"), "already"),
        (stage(rate=1, duration="1s", name="first_turn"), "already"),
        (stage(rate=1, duration="1s", name="a b"), "one short word"),
        (stage(rate=1, duration="1s") | {"duration": "1s"}, "cannot go with `stages`"),
    ],
)
def test_a_mistake_is_refused(ikbench, given, message):
    suite = one("serve", with_={"url": "http://127.0.0.1:1"} | given)
    assert message in " ".join(ikbench.refuse(suite).split())
