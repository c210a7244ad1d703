"""Conversations, as a scripted server sees them."""

import json
import re
import statistics

import llm_server
import pytest
from driver import values
from serving import notes_of, requests_of, serve

COLD = {"warmup": 0}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {}}}]


def rows(ikbench, *lines, name="rows.jsonl"):
    return str(ikbench.write(name, "".join(json.dumps(line) + "\n" for line in lines)))


def said(body):
    return [(each["role"], each["content"]) for each in body["messages"]]


def request_before(body):
    """The number of the request whose reply this one quotes last."""
    return int(body["messages"][-2]["content"].split()[0][1:])


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("threads", [1, 3])
def test_each_turn_holds_the_servers_own_earlier_replies(ikbench, server, threads, stream):
    server.signs_replies = True
    given = {"turns": 3, "concurrency": 4, "requests": 23, "client_threads": threads}
    run = ikbench.run(serve(server.url, keys=COLD, stream=stream, **given))
    assert run.code == 0, run.console
    assert sorted(len(body["messages"]) for body in server.bodies) == [1] * 8 + [3] * 8 + [5] * 7
    for body in server.bodies:
        if len(body["messages"]) > 1:
            number = request_before(body)
            *history, reply, question = said(body)
            assert history == said(server.bodies[number - 1])
            assert reply == ("assistant", f" r{number}" * 8)
            assert (question[0], len(question[1].split())) == ("user", 64)
    got, metrics = values(run.case), run.case["metrics"]
    assert (got["requests"], got["conversations"], server.peak) == (23, 8, 4)
    assert (metrics["first_turn_e2e"]["n"], metrics["later_turn_e2e"]["n"]) == (8, 15)
    # A second turn's 136 tokens follow 64 and a reply of 8. This server caches only prompts' words.
    assert got["expected_cache_hit_rate"] == pytest.approx((8 * 72 + 7 * 144) / (8 * 136 + 7 * 208))
    assert got["cache_hit_rate"] == pytest.approx((8 * 59 + 7 * 131) / (8 * 136 + 7 * 208))
    assert "later_turn" in run.console


def test_think_time_runs_from_the_end_of_a_reply_and_holds_the_place(ikbench, server):
    server.signs_replies = True
    thought = {"distribution": "uniform", "min": "100ms", "max": "0.3s"}
    run = ikbench.run(serve(server.url, keys=COLD, turns=4, think_time=thought, concurrency=3))
    assert run.code == 0, run.console
    by_turn = {(row["conversation"], int(row["turn"])): row for row in requests_of(run, run.case)}
    planned = [
        float(row["scheduled"]) - float(by_turn[conversation, turn - 1]["end"])
        for (conversation, turn), row in by_turn.items()
        if turn > 1
    ]
    assert len(planned) == 9 and 0.1 <= min(planned) < max(planned) < 0.35
    seen = [
        began - server.ended[request_before(body)]
        for body, began in zip(server.bodies, server.began, strict=True)
        if len(body["messages"]) > 1
    ]
    assert all(
        real >= plan - 1e-3 for real, plan in zip(sorted(seen), sorted(planned), strict=True)
    )
    assert statistics.median(seen) < statistics.median(planned) + 0.1


def test_a_rate_counts_conversations(ikbench, server):
    run = ikbench.run(serve(server.url, turns=3, rate=100, arrival="constant", requests=30))
    first = [float(row["scheduled"]) for row in requests_of(run, run.case) if row["turn"] == "1"]
    assert first == pytest.approx([index / 100 for index in range(10)])
    assert values(run.case)["requests"] == 30


def test_a_load_too_short_for_a_second_turn_ends_on_time_and_passes_nothing(ikbench, server):
    given = {
        "turns": 2,
        "think_time": "1h",
        "concurrency": 2,
        "duration": "300ms",
        "requests": None,
    }
    run = ikbench.run(serve(server.url, ["failed == 0"], keys=COLD, **given))
    assert (run.verdicts, len(server.bodies)) == (["UNPROVEN"], 2)
    assert "no conversation reached its second turn" in run.gates[0]["reason"]


@pytest.mark.parametrize("extent", [{"duration": "1s", "requests": None}, {"requests": 100}])
def test_a_load_that_is_short_beside_its_conversations_passes_nothing(ikbench, server, extent):
    given = {"turns": 5, "think_time": "300ms"} | extent
    run = ikbench.run(serve(server.url, ["ttft.max <= 1h"], rate=20, **given))
    assert run.verdicts == ["UNPROVEN"] and "its full weight" in run.gates[0]["reason"]
    given |= {"search": {"from": 20, "to": 21}, "slo": ["ttft <= 1h"]}
    run = ikbench.run(serve(server.url, ["capacity >= 10/s"], "serve_capacity", **given))
    assert run.verdicts == ["UNPROVEN"], run.console


def test_by_default_a_load_outlasts_its_conversations(ikbench, server):
    given = {"turns": 2, "think_time": "500ms", "rate": 10, "requests": None}
    run = ikbench.run(serve(server.url, ["failed == 0"], **given))
    assert (run.verdicts, values(run.case)["conversations"]) == (["PASS"], 75)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_lower_stage_ends_the_surplus_conversations(ikbench, server, threads):
    stages = [{"concurrency": n, "duration": "500ms"} for n in (6, 1, 0)]
    given = {"turns": 500, "stages": stages, "requests": None, "client_threads": threads}
    run = ikbench.run(serve(server.url, prompt_tokens=16, **given))
    going = [set(), set(), set()]
    for row in requests_of(run, run.case):
        going[int(float(row["scheduled"]) * 2)].add(row["conversation"])
    assert list(map(len, going)) == [6, 1, 0]


def test_a_failed_turn_ends_its_conversation(ikbench, server):
    server.fault = lambda h: h.number == 2 and h.answer(500, {"message": "no"})
    run = ikbench.run(serve(server.url, keys=COLD, turns=3, requests=6, max_error_rate=0.5))
    assert [len(body["messages"]) for body in server.bodies] == [1, 3, 1, 3, 5]
    assert (run.code, values(run.case)["failed"]) == (0, 1)


def test_a_server_that_drops_the_history_or_caches_none_of_it_is_found_out(ikbench, server):
    def forget(handler):
        handler.cached = 0
        return False

    server.fault = forget
    run = ikbench.run(serve(server.url, turns=3))
    assert "cache served 0% of the later turns' prompts" in notes_of(run, run.case)

    def truncate(handler):
        handler.words = handler.words[-100:]
        return forget(handler)

    server.fault = truncate
    run = ikbench.run(serve(server.url, turns=3))
    assert run.code == 4 and "cut 8 of 12 prompts short" in run.case["reason"]


def test_a_conversation_stays_with_one_of_several_servers(ikbench, server):
    with llm_server.running() as other:
        run = ikbench.run(serve([server.url, other.url], keys=COLD, turns=3, concurrency=3))
        assert run.code == 0, run.console
        for each in (server, other):
            assert sorted(len(body["messages"]) for body in each.bodies) == [1, 1, 3, 3, 5, 5]
            assert len({body["messages"][0]["content"] for body in each.bodies}) == 2
        other.ttft = 0.3
        run = ikbench.run(serve([server.url, other.url], concurrency=4, requests=24))
        assert re.search(
            r"the servers differ: .* at URL 2, and .* at URL 1", notes_of(run, run.case)
        )
        other.models = ("large",)
        run = ikbench.run(serve([server.url, other.url]))
        assert "URL 2 of 2: it serves 'large'" in run.case["reason"]


SPOKEN = [("human", "one"), ("gpt", "old"), ("human", "two"), ("gpt", "old"), ("human", "three")]
CHAT = [{"role": {"gpt": "assistant"}.get(who, "user"), "content": text} for who, text in SPOKEN]
SHAPES = {
    "ShareGPT": [
        {
            "conversations": [
                {"from": who, "value": text}
                for who, text in [("gpt", "hi"), *SPOKEN, ("gpt", "old")]
            ]
        }
    ],
    "MT-Bench": [{"question_id": 81, "turns": ["one", "two", "three"]}],
    "OpenAI": [{"messages": CHAT}],
    "AIPerf": [{"session_id": "s", "turns": [{"text": text} for text in ("one", "two", "three")]}],
    "a row a turn": [{"session_id": 7, "text": text} for text in ("one", "two", "three")],
    "a row a message": [
        {"session_id": 7, "role": each["role"], "text": each["content"]} for each in CHAT
    ],
    "a row a request": [{"session_id": "s", "messages": CHAT[:end]} for end in (1, 3, 5)],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_files_turns_are_sent_with_live_replies(ikbench, server, shape):
    given = {"prompts": rows(ikbench, *SHAPES[shape]), "cache": "as_is", "requests": 3}
    run = ikbench.run(serve(server.url, keys=COLD, turns="all", **given))
    assert run.code == 0, run.console
    reply = ("assistant", " a" * 8)
    assert said(server.bodies[-1]) == [
        ("user", "one"),
        reply,
        ("user", "two"),
        reply,
        ("user", "three"),
    ]
    ikbench.run(serve(server.url, keys=COLD, turns=2, **given))
    assert [len(body["messages"]) for body in server.bodies[3:]] == [1, 3, 1]


def test_a_file_with_no_second_turn_is_an_error(ikbench, server):
    run = ikbench.run(serve(server.url, prompts=rows(ikbench, {"prompt": "one"}), turns=3))
    assert run.code == 4 and "has a second turn" in run.case["reason"]


def call_tools(*arguments):
    def fault(handler):
        if handler.number > 1:
            return False
        handler.begin()
        for index, text in enumerate(arguments):
            head = {"id": f"live{index}", "function": {"name": "weather", "arguments": text[:3]}}
            for piece in (head, {"function": {"arguments": text[3:]}}):
                handler.event({"choices": [{"delta": {"tool_calls": [{"index": index} | piece]}}]})
        return handler.end()

    return fault


CALL = {"id": "old0", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
AGENTS = {
    "OpenAI": {
        "tools": TOOLS,
        "messages": [
            {"role": "user", "content": "Rain?"},
            {"role": "assistant", "content": None, "tool_calls": [CALL]},
            {"role": "tool", "tool_call_id": "old0", "content": "dry"},
        ],
    },
    "ShareGPT": {
        "tools": json.dumps(TOOLS),
        "conversations": [
            {"from": "human", "value": "Rain?"},
            {"from": "function_call", "value": '{"name": "weather", "arguments": {}}'},
            {"from": "observation", "value": "dry"},
        ],
    },
}


@pytest.mark.parametrize("shape", AGENTS)
@pytest.mark.parametrize(
    ("live", "arguments", "results"),
    [
        (
            ['{"city": "Oslo"}', '{"city": "Rome"}'],
            ['{"city": "Oslo"}', '{"city": "Rome"}'],
            ["dry", "{}"],
        ),
        (['{"city": "Os'], ["{}"], ["dry"]),  # Cut short, so the recorded call stands in.
        ([], ["{}"], ["dry"]),
    ],
)
def test_every_tool_call_in_a_history_has_its_result(
    ikbench, server, shape, live, arguments, results
):
    server.accepts = ["tools"]
    server.fault = call_tools(*live) if live else None
    given = {"prompts": rows(ikbench, AGENTS[shape]), "requests": 2, "output_length": "natural"}
    run = ikbench.run(serve(server.url, keys=COLD, turns="all", **given))
    assert run.code == 0, run.console
    _, reply, *answers = server.bodies[1]["messages"]
    assert [call["function"]["arguments"] for call in reply["tool_calls"]] == arguments
    assert [(each["role"], each["tool_call_id"], each["content"]) for each in answers] == [
        ("tool", call["id"], result)
        for call, result in zip(reply["tool_calls"], results, strict=True)
    ]
    assert server.bodies[1]["tools"] == server.bodies[0]["tools"]


SESSIONS = {
    "AIPerf": [
        {"session_id": "a", "timestamp": 0, "input_length": 40, "output_length": 5},
        {"session_id": "a", "delay": 300, "input_length": 20, "output_length": 6},
        {"session_id": "b", "timestamp": 100, "input_length": 30, "output_length": 7},
    ],
    "Bailian": [
        {
            "chat_id": 1,
            "parent_chat_id": -1,
            "timestamp": 0,
            "input_length": 40,
            "output_length": 5,
        },
        {
            "chat_id": 2,
            "parent_chat_id": -1,
            "timestamp": 100,
            "input_length": 30,
            "output_length": 7,
        },
        {
            "chat_id": 3,
            "parent_chat_id": 1,
            "timestamp": 300,
            "input_length": 65,
            "output_length": 6,
        },
    ],
}


@pytest.mark.parametrize("shape", SESSIONS)
def test_a_traces_sessions_are_conversations(ikbench, server, shape):
    given = {"trace": rows(ikbench, *SESSIONS[shape]), "trace_unit": "ms", "requests": None}
    run = ikbench.run(serve(server.url, turns="all", **given))
    assert run.code == 0, run.console
    table = requests_of(run, run.case)
    columns = ("conversation", "turn", "prompt_tokens", "output_tokens")
    assert [[int(row[key]) for key in columns] for row in table] == [
        [1, 1, 40, 5],
        [2, 1, 30, 7],
        [1, 2, 65, 6],
    ]
    assert float(table[1]["scheduled"]) == 0.1 and float(table[2]["scheduled"]) >= 0.3


def test_sessions_without_times_are_a_closed_loop(ikbench, server):
    lines = [{"session_id": n % 3, "input_length": 30, "output_length": 4} for n in range(9)]
    run = ikbench.run(
        serve(server.url, trace=rows(ikbench, *lines), turns="all", concurrency=2, requests=None)
    )
    got = values(run.case)
    assert (run.code, got["conversations"], got["requests"], server.peak <= 2) == (0, 3, 9, True)
