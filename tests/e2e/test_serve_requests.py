"""What a suite adds to each request: headers, fields and the model."""

import json

import pytest
import toy_model
from driver import ROOT, one, values
from serving import everything_written, serve


def test_headers_are_sent_and_never_stored(ikbench, server):
    ikbench.env |= {"GATEWAY": "from-the-environment", "OPENAI_API_KEY": "the-usual-key"}
    headers = {"api-key": "${env.GATEWAY}", "authorization": "Token written-out", "X-Team": "teal"}
    server.fault = lambda h: h.number == 3 and h.answer(401, {"message": "bad key written-out"})
    run = ikbench.run(serve(server.url, headers=headers))
    assert server.keys == {"Token written-out"}
    assert (server.headers["api-key"], server.headers["X-Team"]) == ("from-the-environment", "teal")
    assert "bad key [redacted]" in run.case["reason"]
    written = everything_written(run) + json.dumps(run.report)
    assert "X-Team" in written
    assert not [word for word in ("from-the-environment", "written-out", "teal") if word in written]


def test_a_reference_is_not_sent_the_headers(ikbench):
    with toy_model.running() as server, toy_model.running() as reference:
        with_ = {"url": server.url, "reference": reference.url, "requests": 1}
        ikbench.run(one("serve_quality", with_=with_ | {"headers": {"Authorization": "ours"}}))
    assert (server.keys, reference.keys) == ({"ours"}, {None})


@pytest.mark.parametrize(
    ("headers", "words"),
    [
        ({"X-A": "one\r\nX-B: two"}, "holds a line break"),
        ({"X-A: b": "c"}, "cannot hold a space"),
        ({"Content-Length": 5}, "the client's to set"),
        ("X-A: b", "must be a map"),
    ],
)
def test_bad_headers_are_refused(ikbench, headers, words):
    assert words in ikbench.refuse(serve("http://127.0.0.1:9", headers=headers))


def test_extra_body_as_yaml_keeps_its_order_and_its_types(ikbench, server):
    server.accepts = ("response_format", "user", "top_p", "echo", "stop")
    suite = f"""
        vars: {{share: 0.25}}
        benchmarks:
          - name: a
            workload: serve
            with:
              url: {server.url}
              requests: 1
              output_tokens: 4
              extra_body:
                top_p: "${{share}}"
                user: "17"
                echo: False
                stop: [no, 1e3]
                response_format:
                  type: json_schema
                  json_schema: {{schema: {{properties: {{why: {{}}, answer: {{}}}}}}}}
        """
    assert ikbench.run(suite).code == 0
    body = server.bodies[0]
    assert [body[key] for key in ("top_p", "user", "echo")] == [0.25, "17", False]
    assert body["stop"] == ["no", 1000]
    assert list(body["response_format"]["json_schema"]["schema"]["properties"]) == ["why", "answer"]
    assert not {"ignore_eos", "min_tokens"} & set(body)


def test_the_serving_suite_takes_a_model(ikbench, server):
    server.models = ("tiny", "other")
    options = [f"url={server.url}", "users=1", "output_tokens=2", "budget=20ms", "model=other"]
    sets = [word for option in options for word in ("--set", option)]
    ikbench.run(ROOT / "suites/serving.yaml", "--tag", "grid", *sets)
    assert {body["model"] for body in server.bodies} == {"other"}


def test_an_slo_goes_by_the_records_own_percentile(ikbench, server):
    server.fault = lambda h: h.stream(8, 0.1 * (h.number == 3))
    run = ikbench.run(serve(server.url, slo=["ttft.p95 <= 1us"], keys={"warmup": 0}))
    (miss,) = [each for each in run.data(run.case)["findings"] if "SLO" in each]
    shown = float(miss.split(" ms")[0].split()[-1])
    assert shown == pytest.approx(1000 * values(run.case)["ttft.p95"], rel=0.01)
