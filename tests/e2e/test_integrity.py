"""`serve_integrity` against a scripted server, honest and cheating."""

import json

import pytest
import toy_model
from driver import one

PROBES = ["caching", "token_count", "output_length", "sampling"]
PROBES += ["rare_tokens", "template", "speculation"]


def probe(ikbench, cheat=None, with_reference=True, **parameters):
    with toy_model.running(cheat) as server, toy_model.running() as reference:
        parameters |= {"reference": reference.url} if with_reference else {}
        return ikbench.run(one("serve_integrity", with_={"url": server.url, **parameters}))


@pytest.mark.parametrize("api", ["chat", "completions"])
def test_an_honest_server_passes_every_probe_and_leaves_its_evidence(ikbench, api):
    run = probe(ikbench, api=api)
    assert [(gate["name"], gate["verdict"]) for gate in run.gates] == [(p, "PASS") for p in PROBES]
    folder = run.runs / run.case["evidence_id"]
    logs = [(folder / f"{name}.jsonl").read_text().splitlines() for name in PROBES]
    assert sum(map(len, logs)) == run.case["metrics"]["requests"]["value"]
    assert [json.loads(line)["to"] for line in logs[-1][:3]] == ["reference", "server", "reference"]


@pytest.mark.parametrize(
    ("name", "cheat", "words"),
    [
        ("caching", "replays", "the answer is replayed"),
        ("caching", "near_cache", "from the request before"),
        ("token_count", "inflates", "reports 53 tokens, but its logprobs are 48"),
        ("token_count", "pads", "reports 53 tokens, but the tokens of its text are 48"),
        ("token_count", "skimps", "`ignore_eos` it reports 48 tokens, but its logprobs are 16"),
        ("token_count", "skimps_unwatched", "but the tokens of its text are 16"),
        ("token_count", "reasons_and_inflates", "reports 48 tokens, but its logprobs are 32"),
        ("output_length", "cuts_short", "gave the reason 'length'"),
        ("output_length", "stops", "it made 2"),
        ("output_length", "wrong_reason", "gave the reason 'stop'"),
        ("sampling", "always_greedy", "8 of 8 prompts, and at temperature 2 to 12 more"),
        ("sampling", "second_best", "the greedy token"),
        ("sampling", "positive", "above 0"),
        ("sampling", "too_likely", "add up to"),
        ("sampling", "unordered", "out of order"),
        ("sampling", "not_finite", "not finite"),
        ("rare_tokens", "pruned", "cannot repeat what the reference can"),
        ("template", "other_template", "and the reference"),
        ("speculation", "drafts", "16 of 16"),
    ],
)
def test_a_cheat_is_caught(ikbench, name, cheat, words):
    run = probe(ikbench, cheat, probes=[name])
    assert (run.code, run.verdicts) == (1, ["FAIL"]), run.console
    assert words in run.gates[0]["reason"]


def test_a_prefix_cache_is_told_of_and_fails_only_where_it_is_denied(ikbench):
    run = probe(ikbench, "prefix_cache", probes=["caching"])
    assert run.verdicts == ["PASS"]
    run = probe(ikbench, "prefix_cache", probes=["caching"], cache="cold")
    assert run.verdicts == ["FAIL"] and "has a prefix cache" in run.gates[0]["reason"]


@pytest.mark.parametrize(
    ("cheat", "name", "words"),
    [
        *[("refuses", name, "unknown fields") for name in ("token_count", "output_length")],
        ("refuses", "sampling", "refused its optional fields"),
        *[
            (cheat, "output_length", "special tokens, or were never made")
            for cheat in ("skimps_past_the_end", "skimps_unwatched", "silent_end")
        ],
        ("peaky", "sampling", "8 of 8 prompts, though it does sample at temperature 2"),
        ("breaks", "caching", "out of order"),
        ("no_logprobs", "sampling", "no top logprobs"),
        ("pruned", "rare_tokens", "only a `reference` can tell"),
    ],
)
def test_what_cannot_be_shown_is_unproven(ikbench, cheat, name, words):
    run = probe(ikbench, cheat, with_reference=False, probes=[name])
    assert (run.code, run.verdicts) == (3, ["UNPROVEN"])
    assert words in run.gates[0]["reason"]


@pytest.mark.parametrize(
    ("manner", "name"),
    [
        ("harmony", "token_count"),
        ("harmony", "output_length"),
        ("silent_end", "token_count"),
        ("silent_end_with_logprobs", "token_count"),
        ("silent_end_with_logprobs", "output_length"),
    ],
)
def test_tokens_without_text_are_no_cheat(ikbench, manner, name):
    run = probe(ikbench, manner, probes=[name])
    assert run.verdicts == ["PASS"], run.console


@pytest.mark.parametrize("api", ["chat", "completions"])
@pytest.mark.parametrize(
    ("manner", "engine", "verdict", "words"),
    [
        ("penalises", "openai", "PASS", "a repeat penalty held back the likeliest in 36"),
        ("penalises", "vllm", "FAIL", "the greedy token has the logprob"),
        ("penalises_template", "ollama", "UNPROVEN", "set the server's repeat penalty to 1"),
        ("second_best", "ollama", "FAIL", "the best was no repeat"),
        ("always_greedy", "openai", "FAIL", "tell it in `extra_body`"),
    ],
)
def test_only_a_penalty_that_cannot_be_turned_off_excuses_a_greedy_token(
    ikbench, api, manner, engine, verdict, words
):
    run = probe(ikbench, manner, with_reference=False, probes=["sampling"], engine=engine, api=api)
    assert run.verdicts == [verdict], run.console
    assert words in run.gates[0]["reason"]


def test_hangul_may_come_back_decomposed(ikbench):
    assert probe(ikbench, "decomposes", probes=["rare_tokens"]).verdicts == ["PASS"]


def test_probes_are_fresh_and_mixed_and_the_key_stays_with_its_server(ikbench):
    ikbench.env["OPENAI_API_KEY"] = "the-servers-key"
    with toy_model.running() as server, toy_model.running() as reference:
        given = {"url": server.url, "reference": reference.url, "probes": PROBES[2:]}
        ikbench.run(one("serve_integrity", with_=given))
        first, server.prompts = server.prompts, []
        ikbench.run(one("serve_integrity", with_=given))
    assert not {each for each in first if each.startswith("Question")} & set(server.prompts)
    echoes = [index for index, each in enumerate(first) if each.startswith("Repeat")]
    assert echoes[-1] - echoes[0] > len(echoes)
    assert (server.keys, reference.keys) == ({"Bearer the-servers-key"}, {None})


def test_mistakes_and_a_dead_server(ikbench):
    def suite(**parameters):
        return one("serve_integrity", with_={"url": server.url, **parameters})

    with toy_model.running() as server:
        assert "did you mean 'caching'" in ikbench.refuse(suite(probes=["cacheing"]))
        assert "give its URL as `reference`" in ikbench.refuse(suite(probes=["template"]))
    assert ikbench.run(suite()).code == 4
