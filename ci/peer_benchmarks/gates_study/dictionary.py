"""Python work whose amount is known: it counts the same words, round after round."""

WORDS = [f"word{number * 7919 % 331}" for number in range(500)]


def count(rounds: int) -> None:
    for _ in range(rounds):
        counts: dict[str, int] = {}
        for word in WORDS:
            counts[word] = counts.get(word, 0) + 1
