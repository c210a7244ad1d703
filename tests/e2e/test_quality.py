"""`serve_quality` against a scripted server."""

import json

import pytest
import toy_model
from driver import one, values
from scipy import stats


def quality(ikbench, server, gates=(), **parameters):
    return ikbench.run(one("serve_quality", gates, with_={"url": server.url, **parameters}))


@pytest.mark.parametrize(
    ("cheat", "agreement", "exact", "logprobs"),
    [(None, 1, 1, 0), ("drafts", 0.5, 0, 0), ("shifted", 1, 1, 0.25)],
)
def test_agreement_with_a_live_reference(ikbench, cheat, agreement, exact, logprobs):
    with toy_model.running(cheat) as server, toy_model.running() as reference:
        run = quality(ikbench, server, ["agreement >= 99%"], reference=reference.url, concurrency=4)
    got = values(run.case)
    assert (got["agreement"], got["exact_match"], got["requests"]) == (agreement, exact, 24)
    assert got["max_logprob_difference"] == pytest.approx(logprobs)
    assert run.verdicts == ["PASS" if agreement == 1 else "FAIL"]


def test_a_stored_run_is_a_reference_unless_it_is_edited_or_of_other_prompts(ikbench):
    with toy_model.running() as server:
        first = quality(ikbench, server, ["agreement >= 99%"])
        assert first.verdicts == ["NOT RUN"]
        ikbench.call("baseline", "set", "golden", "latest")
        record = first.case["evidence_id"]
        for reference in ("golden", record[3:12], f"runs/{record}"):
            run = quality(ikbench, server, reference=reference)
            assert (values(run.case)["agreement"], run.effective[0]["reference"]) == (1, record)
        run = quality(ikbench, server, reference="golden", output_tokens=8)
        assert "of other prompts" in run.case["reason"]
        server.cheat = "drafts"
        assert values(quality(ikbench, server, reference="golden").case)["agreement"] == 0.5
        file = first.runs / record / "evidence.json"
        file.write_text(file.read_text().replace('"w1', '"w2'))
        done = ikbench.call("run", "suite.yaml")
    assert (done.returncode, "has been edited" in done.stderr) == (2, True)


def test_an_answer_that_was_redacted_still_agrees_with_itself(ikbench):
    ikbench.write("prompts.jsonl", '{"prompt": "hello"}')
    with toy_model.running(answers={"hello": "set password=hunter2 now"}) as server:
        quality(ikbench, server, prompts="prompts.jsonl")
        run = quality(ikbench, server, prompts="prompts.jsonl", reference="latest")
    assert values(run.case)["exact_match"] == 1


def write_tasks(ikbench, answers):
    rows = (json.dumps({"question": f"q{n}", "answer": each}) for n, each in enumerate(answers))
    ikbench.write("tasks.jsonl", "\n".join(rows))


ANSWERS = [
    ("So 2 + 3.\n#### 1,200", "first 7, and then 1200.", True),
    (1200, "It is $1,200.00", True),
    ("1200", r"\boxed{1{,}200} in 3 days", True),
    ("#### 5", "#### 5 apples", True),
    ("#### -3", "9-4 is -3", True),
    ("4", "9-4", True),
    ("Paris", "#### paris.", True),
    (r"so \boxed{\frac{1}{2}}", r"\boxed{\frac{1}{2}}", True),
    (70000, r"\boxed{\$70,\!000}", True),
    (10000, r"\boxed{10\,000}", True),
    (r"\boxed{10\,000}", "It is 10000", True),
    (24, r"\boxed{24 \text{ cm}^2}", True),
    (9.8, r"It is $9.8\mathrm{m/s}^{2}$", True),
    ("B", r"\boxed{\text{B}}", True),
    (r"\boxed{\textbf{B}}", "#### B", True),
    (-10, "He makes -$10", True),
    (10, "It costs $5-$10", True),
    (-5, "It is \N{MINUS SIGN}5", True),
    (0.5, "It is .5", True),
    (-0.5, "It is -.5", True),
    (5, "It is...5", True),
    (0.5, "It is 1/2", True),
    ("1/2", r"\boxed{\dfrac{2}{4}}", True),
    (r"\boxed{\frac{x}{2}}", r"\boxed{\frac{x}{2}}", True),
    (5, "It is \N{MINUS SIGN}5", False),
    (5, "It is .5", False),
    (2, "It is 1/2", False),
    (2, r"It is \frac{1}{2}", False),
    (2, r"\boxed{2^3}", False),
    (2, r"\boxed{2\pi}", False),
    (1, "It is 1/0", False),
    ("#### 5", "5 at first, and then 6", False),
    ("#### 2", r"\boxed{\frac{1}{2}}", False),
    ("#### 12", "1,2", False),
    ("#### 5", "no idea", False),
    ("Paris", "not Paris", False),
]


def test_answers_are_found_in_replies(ikbench):
    write_tasks(ikbench, [expected for expected, _, _ in ANSWERS])
    replies = {f"q{n}": reply for n, (_, reply, _) in enumerate(ANSWERS)}
    with toy_model.running(answers=replies) as server:
        run = quality(ikbench, server, tasks="tasks.jsonl")
    marks = [each["correct"] for each in run.effective[0]["outputs"]]
    assert marks == [is_right for _, _, is_right in ANSWERS]


def test_accuracy_has_wilson_s_interval_and_is_set_against_the_reference_s(ikbench):
    write_tasks(ikbench, [1] * 1319)

    def replies(wrong):
        return {f"q{n}": "0" if n in wrong else "1" for n in range(1319)}

    with (
        toy_model.running(answers=replies(range(81))) as server,
        toy_model.running(answers=replies(range(20, 87))) as reference,
    ):
        run = quality(ikbench, server, tasks="tasks.jsonl", reference=reference.url, concurrency=2)
        better = quality(ikbench, reference, tasks="tasks.jsonl", reference="latest")
    assert run.case["metrics"]["accuracy"]["ci95"] == pytest.approx(
        [0.9243161, 0.9503163], abs=1e-7
    )
    assert (run.verdicts, better.verdicts) == (["FAIL"], ["PASS"])
    assert f"p = {stats.binomtest(6, 26).pvalue:.2g}" in run.gates[0]["reason"]


def test_a_bad_task_file_or_a_failed_request_is_an_error(ikbench):
    ikbench.write("tasks.jsonl", '{"question": "a", "answer": 1}\n{"question": "b"}')
    with toy_model.running("breaks") as server:
        assert (
            "2: it has no `answer`" in quality(ikbench, server, tasks="tasks.jsonl").case["reason"]
        )
        assert "out of order" in quality(ikbench, server).case["reason"]
