"""A scripted server with a toy language model, which answers honestly unless told how to cheat.

A word is a token. The next one is drawn from five that depend on all that went before.
"""

import contextlib
import json
import math
import random
import threading
import time
import unicodedata

import llm_server

CHANCES = [0.4, 0.25, 0.15, 0.1, 0.1]
# How many tokens are counted and not sent, in those that reason first.
MARKS = {"harmony": 9, "reasons_and_inflates": 16}
# These end every text early, and then make special tokens for as long as they are forced to.
TERSE = ("silent_end", "silent_end_with_logprobs")


class Handler(llm_server.Handler):
    disable_nagle_algorithm = True

    def do_POST(self):
        server, cheat = self.server, self.server.cheat
        self.body = body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.keys.add(self.headers["Authorization"])
        if self.path == "/tokenize":
            return self.answer(200, {"tokens": ["<s>", *body["prompt"].split()]})
        if cheat == "refuses" and set(body) - (llm_server.COMMON - {"stream_options"}):
            return self.answer(400, {"message": "unknown fields"})
        if cheat == "breaks":
            return self.answer(500, {"message": "out of order"})
        prompt = body.get("prompt") or " ".join(each["content"] for each in body["messages"])
        is_repeat = prompt in server.prompts
        server.prompts.append(prompt)
        tokens, reason = self.generate(prompt)
        sent, silent = self.part_sent(tokens, prompt)
        self.begin()
        time.sleep(0.02 if cheat == "prefix_cache" and not is_repeat else 0)
        start = time.monotonic()
        paced = body.get("ignore_eos") and not (cheat == "replays" and is_repeat)
        for number, (word, choices) in enumerate(sent):
            time.sleep(max(0, start + number * server.tpot * bool(paced) - time.monotonic()))
            self.send_token(word, choices, is_reasoning=cheat in MARKS and number < 20)
        for _ in range(silent):
            self.send_token("", [""])
        self.token("", reason)
        usage = {
            "prompt_tokens": len(prompt.split()) + (4 if cheat == "other_template" else 5),
            "completion_tokens": len(tokens) + (5 if cheat in ("inflates", "pads") else 0),
        }
        if "stream_options" in body:
            self.event({"choices": [], "usage": usage})
        return self.end()

    def part_sent(self, tokens, prompt):
        """Those sent with their text, and how many follow without."""
        body, cheat = self.body, self.server.cheat
        if not body.get("ignore_eos") or cheat in MARKS:
            return tokens[MARKS.get(cheat, 0) :], 0
        if cheat in TERSE:
            return tokens[:2], (len(tokens) - 2) * (cheat == "silent_end_with_logprobs")
        skimps = {
            "skimps": True,
            "skimps_unwatched": "logprobs" not in body,
            "skimps_past_the_end": prompt.startswith("Answer"),
        }
        return tokens[: len(tokens) // 3] if skimps.get(cheat) else tokens, 0

    def generate(self, prompt):
        body, cheat = self.body, self.server.cheat
        if prompt.startswith("Repeat"):
            return [(word, [word]) for word in self.echo(prompt.split(": ")[1]).split()], "stop"
        if prompt in self.server.answers:
            return [(word, [word]) for word in self.server.answers[prompt].split()], "stop"
        length, reason = body["max_tokens"], "length"
        is_short = prompt.startswith("Answer") or cheat in TERSE
        if is_short and (cheat == "stops" or not body.get("ignore_eos")):
            length, reason = 2, "stop"
        length -= 3 if cheat == "cuts_short" and length > 3 else 0
        chance = random.Random(body.get("seed"))
        tokens, history = [], prompt
        for number in range(length):
            choices = [f"w{n}" for n in random.Random(history).sample(range(1000), 5)]
            word = choices[0]
            if cheat == "penalises" and number % 2 == 1:
                choices[0], word = tokens[-1][0], choices[1]
            if cheat == "penalises_template" and number == 3:
                choices[0], word = "helpful", choices[1]
            if body["temperature"] > (1 if cheat == "peaky" else 0) and cheat != "always_greedy":
                (word,) = chance.choices(choices, CHANCES)
            if cheat == "second_best" or (cheat == "drafts" and number == length // 2):
                word = choices[1]
            tokens.append((word, choices))
            history += word
        return tokens, "stop" if cheat == "wrong_reason" else reason

    def echo(self, text):
        cheat, echoed = self.server.cheat, self.server.echoed
        if cheat == "near_cache":
            close = (old for old in echoed if sum(map(str.__ne__, old, text)) <= 1)
            text = next(close, text)
            echoed.append(text)
        if cheat == "pruned":
            return text.encode("ascii", "replace").decode()
        return unicodedata.normalize("NFD", text) if cheat == "decomposes" else text

    def send_token(self, word, choices, is_reasoning=False):
        body, cheat = self.body, self.server.cheat
        numbers = [math.log(chance) for chance in CHANCES]
        numbers = {
            "positive": [0.1, *numbers[1:]],
            "too_likely": [-0.1] * 5,
            "unordered": [numbers[i] for i in (0, 2, 1, 3, 4)],
            "not_finite": [*numbers[:4], math.nan],
            "shifted": [number - 0.25 for number in numbers],
        }.get(cheat, numbers)
        chat = "messages" in body
        count = body.get("top_logprobs" if chat else "logprobs", 0)
        pairs = list(zip(choices, numbers, strict=False))
        own, top = dict(pairs)[word], pairs[:count]
        piece, field = word and f" {word}", "reasoning_content" if is_reasoning else "content"
        choice = {"delta": {field: piece}} if chat else {"text": piece}
        if count and chat:
            others = [{"token": text, "logprob": number} for text, number in top]
            entry = {"token": word, "logprob": own, "top_logprobs": others}
            choice["logprobs"] = {"content": [entry]}
        elif count:
            logprobs = {
                "tokens": [word],
                "token_logprobs": [own],
                "top_logprobs": [dict(top[::-1])],
            }
            choice["logprobs"] = logprobs
        if cheat in ("pads", "no_logprobs"):
            choice.pop("logprobs", None)
        self.event({"choices": [choice]})


@contextlib.contextmanager
def running(cheat=None, answers=None):
    with llm_server.Server() as server:
        server.RequestHandlerClass = Handler
        server.cheat, server.answers, server.echoed = cheat, answers or {}, []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield server
        finally:
            server.shutdown()
