"""Prompt, task and trace files in the shapes that public data sets have."""

import json

import pytest
import toy_model
from driver import one, values
from serving import notes_of, requests_of, serve

TOOL = {"type": "function", "function": {"name": "tide", "description": "Height", "parameters": {}}}
ASKED = {"role": "user", "content": "Name a river."}
ANSWER = {"role": "assistant", "content": "The Oder."}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def send(ikbench, server, content, name="rows.jsonl", **parameters):
    ikbench.write(name, content if isinstance(content, str | bytes) else lines(content))
    server.accepts = ("tools", "tool_choice", "response_format", "top_p", "priority")
    return ikbench.run(
        serve(server.url, prompts=name, requests=1, keys={"warmup": 0}, **parameters)
    )


def turns_of(body):
    """Without the random line that keeps the cache cold."""
    turns = [(each["role"], each["content"]) for each in body["messages"]]
    return [(turns[0][0], turns[0][1].split("\n", 1)[1]), *turns[1:]]


SHAPES = {
    "answered": {"messages": [ASKED, ANSWER]},
    "mt-bench": {"question_id": 7, "turns": ["Name a river.", "And a lake?"]},
    "turns as objects": {"turns": [{"content": "Name a river."}]},
    "lmsys": {"conversation": [ASKED, ANSWER, {"role": "user", "content": "More."}]},
    "alpaca": {
        "instruction": "Name a river.",
        "input": "",
        "output": "Po",
        "text": "Name a river. Po",
    },
    "gsm8k": {"question": "Name a river.", "answer": "#### 7"},
    "trl": {"prompt": [ASKED], "completion": [ANSWER]},
    "batch": {"custom_id": "1", "url": "/v1/chat/completions", "body": {"messages": [ASKED]}},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_only_the_question_is_sent(ikbench, server, shape):
    run = send(ikbench, server, SHAPES[shape])
    assert run.code == 0, run.console
    assert turns_of(server.bodies[0]) == [("user", "Name a river.")]


def test_what_belongs_to_a_question_is_sent_with_it(ikbench, server):
    send(ikbench, server, {"system": "Be terse.", "instruction": "Sort.", "input": "3 1 2"})
    assert turns_of(server.bodies[0]) == [("system", "Be terse."), ("user", "Sort.\n\n3 1 2")]


@pytest.mark.parametrize(
    ("row", "turns"),
    [
        ({"input": "Who?", "context": "A tale."}, ["A tale.\n\nWho?"]),
        ({"question": "Who?", "text": "A tale."}, ["A tale.\n\nWho?"]),
        ({"question": "Who?", "context": [["Tale", ["One."]]]}, ["Tale\nOne.\n\nWho?"]),
        ({"prompt": "A tale. Who?", "context": "A tale."}, ["A tale. Who?"]),
        ({"instruction": "More.", "history": [["Sing.", "La."]]}, ["Sing.", "La.", "More."]),
        ({"conversations": [{"from": "system", "value": "Hush."}, "Who?"]}, ["Hush.", "Who?"]),
    ],
)
def test_no_part_of_a_prompt_is_lost(ikbench, server, row, turns):
    send(ikbench, server, row)
    assert [text for _, text in turns_of(server.bodies[0])] == turns


def test_a_rows_fields_are_sent_and_its_model_is_said_not_to_be(ikbench, server):
    row = {"messages": [ASKED], "tools": [TOOL], "top_p": 0.5, "temperature": 2, "source": "web"}
    run = send(
        ikbench,
        server,
        row | {"max_completion_tokens": 5, "model": "large"},
        extra_body={"temperature": 0},
    )
    (body,) = server.bodies
    assert [body[key] for key in ("max_tokens", "top_p", "temperature")] == [5, 0.5, 0]
    description = body["tools"][0]["function"]["description"]
    assert description.endswith(". Height")
    assert description.removesuffix(". Height") in body["messages"][0]["content"]
    assert body["model"] == "tiny"
    assert "`model` is not used" in notes_of(run, run.case)


def test_all_of_a_batchs_request_is_sent(ikbench, server):
    send(ikbench, server, {"body": {"messages": [ASKED], "priority": 3, "stream": False}})
    assert (server.bodies[0]["priority"], server.bodies[0]["stream"]) == (3, True)
    run = send(ikbench, server, {"body": {"messages": [ASKED], "n": 4}})
    assert "several replies" in run.case["reason"]


def test_tool_calls_and_pictures_arrive_as_written(ikbench, server):
    picture = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    call = {"id": "k", "type": "function", "function": {"name": "tide", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": [picture, {"type": "text", "text": "Which port?"}]},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "k", "content": "2 m"},
    ]
    assert send(ikbench, server, {"messages": messages}).code == 0
    sent = server.bodies[0]["messages"]
    assert sent[0]["content"].pop(0)["type"] == "text"
    assert sent == messages
    run = send(ikbench, server, {"messages": messages}, api="completions")
    assert "only `api: chat` can send" in run.case["reason"]


def test_a_picture_beside_the_text_is_not_dropped(ikbench, server):
    run = send(ikbench, server, {"prompt": "What is this?", "image": "a.png"})
    assert "rows.jsonl:1: `image` would not be sent" in run.case["reason"]


def test_a_table_of_prompts(ikbench, server):
    send(ikbench, server, 'id;Prompt;Max Tokens\n1;"Say ""a;b""\nagain";3\n', "rows.csv")
    assert turns_of(server.bodies[0]) == [("user", 'Say "a;b"\nagain')]
    assert server.bodies[0]["max_tokens"] == 3


def replay(ikbench, server, text, **parameters):
    ikbench.write("trace.csv", text.encode())
    return ikbench.run(serve(server.url, trace="trace.csv", trace_speed=50, **parameters))


AZURE = "TIMESTAMP,ContextTokens,GeneratedTokens\n"
TRACES = {
    "azure": AZURE + "2023-12-31 23:59:59.5000000,40,3\n2024-01-01 00:00:02.0000000,1200,5\n",
    "zones": AZURE + "2024-05-10 00:00:00.5+00:00,40,3\n2024-05-10T02:00:03+02:00,1200,5",
    "american": AZURE + '5/6/2024 12:59:59.5 PM,40,3\n5/6/2024 1:00:02 PM,"1,200",5\n',
    "german": "\ufeffLast;;\r\n;;\r\nGeneratedTokens;ContextTokens;Timestamp\r\n"
    "3;40;31.12.2023 23:59:59,5\r\n;;\r\n5;1.200;01.01.2024 00:00:02\r\n",
    "burstgpt": "Timestamp,Model,Request tokens,Response tokens\n"
    "4,a,40,3\n5,a,77,0\n6.5,b,1200,5\n",
}


@pytest.mark.parametrize("kind", TRACES)
def test_a_csv_trace(ikbench, server, kind):
    run = replay(ikbench, server, TRACES[kind])
    sent = [
        (float(row["scheduled"]), row["prompt_tokens"], row["output_tokens"])
        for row in requests_of(run, run.case)
    ]
    assert sent == [(0, "40", "3"), (0.05, "1200", "5")]
    assert ("leaves out 1 row" in notes_of(run, run.case)) == (kind == "burstgpt")


BAD_TRACES = {
    "trace.csv:2: `timestamp` is a plain number": AZURE + "0,40,3\n",
    "trace.csv:3: the trace goes on to another day": AZURE
    + "5/6/2024 23:00:00,40,3\n6/6/2024 01:00:00,40,3\n",
    "a time with seconds": AZURE + "5/6/2024 23:00,40,3\n",
    "has 4 cells, and the header 3": AZURE + "0,5,40,3\n",
    "could have decimals or thousands": "timestamp;input_length;output_length\n0;2.000;3\n",
    "no header with a column called input_length": "0,40,3\n",
    "two columns are called": "timestamp,input_length,Input_Length\n",
    "never closed": AZURE + '"0,40,3\n',
    "past the limit of 1,000 columns": AZURE + "1," * 1001,
}


@pytest.mark.parametrize("words", BAD_TRACES)
def test_a_trace_that_could_be_misread_is_refused(ikbench, server, words):
    assert words in replay(ikbench, server, BAD_TRACES[words]).case["reason"]
    assert not server.bodies


QUESTION = "Largest?\nA. Mars\nB. Earth\nC. Moon\nAnswer with the letter of the right choice."
PLANETS = ["Mars", "Earth", "Moon"]


def accuracy(ikbench, content, reply, name="tasks.jsonl"):
    ikbench.write(name, content)
    with toy_model.running(answers={QUESTION: reply}) as server:
        run = ikbench.run(one("serve_quality", with_={"url": server.url, "tasks": name}))
    return run.case.get("reason") or values(run.case)["accuracy"]


def test_choices_are_sent_as_letters(ikbench):
    rows = [
        {"choices": PLANETS, "answer": 1},
        {"options": PLANETS, "answer": "b"},
        {"options": dict(zip("ABC", PLANETS, strict=True)), "answer": "Earth"},
        {"choices": {"text": PLANETS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {"choices": PLANETS, "answer": 2},
    ]
    assert accuracy(ikbench, lines(*({"question": "Largest?"} | row for row in rows)), "B") == 0.8
    table = "Question,A,B,C,Answer\nLargest?,Mars,Earth,Moon,B\n"
    assert accuracy(ikbench, table, "B", "tasks.csv") == 1
    row = {"question": "Largest?", "choices": PLANETS, "answer": 3}
    assert "is none of its choices" in accuracy(ikbench, lines(row), "B")


@pytest.mark.parametrize(
    ("reply", "is_right"),
    [
        ("**(B)**", True),
        ("A planet like that is B. Earth", True),
        ("Not A, nor C. The answer is B.", True),
        ("earth", True),
        ("A. Mars B. Earth C. Moon", False),
        ("The answer is A or B", False),
    ],
)
def test_a_reply_must_make_one_choice(ikbench, reply, is_right):
    row = {"question": "Largest?", "choices": PLANETS, "answer": 1}
    assert accuracy(ikbench, lines(row), reply) == is_right


def test_tasks_with_a_boolean_or_a_solution(ikbench):
    rows = lines(
        {"question": "Wet?", "answer": False}, {"problem": "2+2?", "solution": "\\boxed{4}"}
    )
    ikbench.write("tasks.jsonl", rows)
    wet = "Wet?\nA. yes\nB. no\nAnswer with the letter of the right choice."
    with toy_model.running(answers={wet: "No.", "2+2?": "4"}) as server:
        run = ikbench.run(one("serve_quality", with_={"url": server.url, "tasks": "tasks.jsonl"}))
    assert values(run.case)["accuracy"] == 1


def test_empty_answers_are_no_agreement(ikbench):
    ikbench.write("rows.jsonl", lines({"prompt": "Speak."}, {"prompt": "Hush."}))
    with toy_model.running(answers={"Hush.": ""}) as server:
        with_ = {"url": server.url, "reference": server.url, "prompts": "rows.jsonl"}
        run = ikbench.run(one("serve_quality", ["agreement >= 50%"], with_=with_))
    assert run.verdicts == ["UNPROVEN"]


def test_replies_that_are_tool_calls_are_compared(ikbench, server):
    def calling(port):
        def fault(handler):
            handler.begin()
            call = {"id": str(handler.number), "function": {"name": "tide", "arguments": port}}
            handler.event({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "stop"}]})
            handler.end()

        return fault

    ikbench.write("rows.jsonl", lines({"messages": [ASKED], "tools": [TOOL]}))
    server.engine, server.accepts = "openai", ("tools", "logprobs", "top_logprobs")
    matches = []
    for port, more in [
        ("Cork", {}),
        ("Cork", {"reference": "latest"}),
        ("Kiel", {"reference": "latest"}),
    ]:
        server.fault = calling(port)
        with_ = {"url": server.url, "prompts": "rows.jsonl", **more}
        matches.append(values(ikbench.run(one("serve_quality", with_=with_)).case)["exact_match"])
    assert matches == [None, 1, 0]
