"""Two builds of a Google Benchmark program as variants, and the example that shows them."""

import json
import subprocess
from urllib.parse import unquote

from driver import BUILD, ROOT, one

EXAMPLE = ROOT / "examples" / "regression"
GATE = {"regression": {"metric": "time", "tolerance": "3%"}}


def compare(ikbench, names):
    variants = {
        "base": {"run": [str(BUILD / "tests" / "gbench-specimen")]},
        "change": {"run": [str(BUILD / "tests" / "gbench-specimen-changed")]},
    }
    settings = {"filter": f"^versions/({names})", "min_time": "1ms"}
    return ikbench.run(one("gbench", [GATE], with_=settings, variants=variants, budget="60s"))


def verdicts(run):
    return {unquote(gate["case"]).split("/")[2]: gate["verdict"] for gate in run.gates}


def test_each_name_is_judged_by_itself(ikbench):
    run = compare(ikbench, "same|slower")
    assert (run.code, verdicts(run)) == (1, {"same": "PASS", "slower": "FAIL"})
    assert len({effective["sha256"] for effective in run.effective}) == 2


def test_a_new_name_does_not_count(ikbench):
    run = compare(ikbench, "same|new")
    assert run.code == 0, run.console
    assert run.cases["a/name:versions%2Fnew%2Fmanual_time/variant:change"]["status"] == "ok"
    assert verdicts(run) == {"same": "PASS"}


def test_a_lost_name_is_not_run(ikbench):
    run = compare(ikbench, "same|lost")
    assert (run.code, verdicts(run)) == (3, {"same": "PASS", "lost": "NOT RUN"})


def test_the_example_fails_the_benchmark_that_it_slows(ikbench):
    """Its scan makes 4,096 comparisons where its bisection makes 12, on any machine."""
    done = subprocess.run(
        [EXAMPLE / "run", "--filter", "lookup", "--report", "json=-"],
        cwd=ikbench.folder,
        env=ikbench.env | {"IKBENCH": str(ikbench.binary)},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 1, done.stderr
    (gate,) = json.loads(done.stdout)["gates"]
    assert (gate["case"], gate["verdict"]) == ("micro/name:lookup%2F4096/variant:change", "FAIL")
