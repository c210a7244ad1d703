"""Our canonical JSON against Node's, whose JSON.stringify is what RFC 8785 describes."""

import json
import math
import random
import struct
import subprocess

from driver import BUILD

# JavaScript's default sort compares UTF-16 code units.
NODE_CANONICAL = """
const member = (object) => (key) => JSON.stringify(key) + ":" + write(object[key]);
const write = (value) =>
  Array.isArray(value) ? "[" + value.map(write) + "]"
  : value !== null && typeof value === "object"
    ? "{" + Object.keys(value).sort().map(member(value)) + "}"
  : JSON.stringify(value);
process.stdout.write(write(JSON.parse(require("fs").readFileSync(0, "utf8"))));
"""


def assert_same_as_node(value):
    text = json.dumps(value).encode()
    ours = subprocess.check_output([BUILD / "tests" / "evidence" / "canonicalise"], input=text)
    theirs = subprocess.check_output(["node", "-e", NODE_CANONICAL], input=text)
    pieces = zip(ours.split(b","), theirs.split(b","), strict=True)
    assert [pair for pair in pieces if pair[0] != pair[1]][:10] == []


def test_a_million_random_doubles():
    draws = random.Random(8785)
    patterns = struct.unpack("<1001000d", draws.randbytes(8 * 1_001_000))
    doubles = [double for double in patterns if math.isfinite(double)]
    assert len(doubles) >= 1_000_000
    assert_same_as_node(doubles)


def test_doubles_around_the_changes_of_notation():
    """Random bit patterns seldom have few digits, or an exponent near zero."""
    draws = random.Random(8785)
    doubles = [
        float(f"{draws.randrange(-(10**digits), 10**digits)}e{exponent - digits}")
        for digits in range(1, 18)
        for exponent in range(-10, 26)
        for _ in range(200)
    ]
    powers = [float(f"1e{n}") for n in range(-323, 309)] + [2.0**n for n in range(-1074, 1024)]
    for power in powers:
        doubles += [math.nextafter(power, 0), power, math.nextafter(power, math.inf)]
    assert_same_as_node(doubles)


def test_random_keys_and_strings():
    draws = random.Random(8785)
    blocks = [(0, 0x80), (0x80, 0x800), (0x800, 0xD800), (0xE000, 0x10000), (0x10000, 0x110000)]

    def text():
        return "".join(chr(draws.randrange(*draws.choice(blocks))) for _ in range(3))

    assert_same_as_node([{text(): [text(), None] for _ in range(300)} for _ in range(100)])
