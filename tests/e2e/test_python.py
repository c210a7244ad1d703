"""The `python` workload."""

import sys

import pytest
from driver import one, processes_of, values


def function(call="bench:work", gates=(), keys=None, **parameters):
    parameters = {"call": call, "python": [sys.executable], **parameters}
    return one("python", gates, with_=parameters, **{"samples": 6} | (keys or {}))


def test_a_time_is_that_of_one_call_and_leaves_out_the_import(ikbench):
    """The clocks are the module's own, so that the figures are exact."""
    ikbench.write(
        "bench.py",
        """
        import time
        now = [0]
        time.perf_counter_ns = lambda: now[0]
        time.process_time_ns = lambda: now[0] // 2
        now[0] += 10**9
        def work(size, name):
            now[0] += size * len(name)
        """,
    )
    for arguments in ({"size": 500, "name": "ab"}, [250, "abcd"]):
        run = ikbench.run(function(args=arguments, gates=["time <= 1.1us"]))
        assert run.verdicts == ["PASS"], run.console
        figures = values(run.case)
        assert (figures["time"], figures["cpu_time"]) == pytest.approx((1e-6, 5e-7))


def test_arguments_keep_their_types_and_may_use_axes(ikbench):
    expected = {"n": 3, "x": 0.5, "text": "7", "flag": True, "none": None, "many": [1, "a"]}
    ikbench.write(
        "pack/bench.py",
        f"""
        class Model:
            @staticmethod
            def work(**given):
                print("chatter")
                assert repr(sorted(given.items())) == {repr(sorted(expected.items()))!r}, given
        """,
    )
    arguments = expected | {"n": "${n}"}
    run = ikbench.run(
        function("pack.bench:Model.work", keys={"matrix": {"n": [3]}}, args=arguments)
    )
    assert run.code == 0, run.console


def test_each_block_has_a_fresh_process_and_variants_may_differ_in_folder(ikbench):
    for name in ("old", "new"):
        note = f"print(os.getpid(), file=open('../{name}.pids', 'a'))"
        ikbench.write(f"{name}/bench.py", f"import os\n{note}\ndef work(): pass")
    variants = {name: {"cwd": name} for name in ("old", "new")}
    run = ikbench.run(function(keys={"variants": variants, "samples": 3}))
    assert run.code == 0, run.console
    for name in variants:
        assert len(set((ikbench.folder / f"{name}.pids").read_text().split())) == 3
    assert not processes_of(ikbench)


@pytest.mark.parametrize(
    ("module", "words"),
    [
        ("def work():\n  return {}['key']", ['bench.py", line 2, in work', "KeyError: 'key'"]),
        ("import no_such", ['bench.py", line 1', "No module named 'no_such'"]),
        ("def work(:", ["SyntaxError"]),
        ("def other(): pass", ["has no attribute 'work'"]),
        ("work = 3", ["bench:work is no function"]),
        ("async def work(): pass", ["gives a coroutine"]),
        ("def work(): yield", ["gives a generator"]),
        ("import sys\ndef work(): sys.exit(0)", ["SystemExit"]),
        ("import os\ndef work(): os._exit(0)", ["before it had timed the function"]),
        ("n = [1] * 50\ndef work(): n.pop()", ["IndexError"]),
    ],
)
def test_a_fault_is_an_error_with_the_users_traceback(ikbench, module, words):
    ikbench.write("bench.py", module)
    run = ikbench.run(function(gates=["time <= 1s"]))
    assert (run.code, run.verdicts) == (4, ["NOT RUN"])
    assert all(each in run.case["reason"] for each in words), run.case["reason"]
    assert "<string>" not in run.case["reason"]


def test_a_function_that_hangs_is_ended(ikbench):
    ikbench.write("bench.py", "import time\ndef work(): time.sleep(600)")
    assert ikbench.run(function(keys={"timeout": "1s"})).code == 4
    assert not processes_of(ikbench)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"call": "bench.py:work"}, "with no .py"),
        ({"call": "bench:work()"}, "no brackets"),
        ({"args": {"a=1); print(": 1}}, "cannot be the name of an argument"),
        ({"args": ["x" * 100_001]}, "limit"),
    ],
)
def test_mistakes_are_refused(ikbench, parameters, message):
    assert message in " ".join(ikbench.refuse(function(**parameters)).split())
