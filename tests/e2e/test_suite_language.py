"""Matrices, ids, variables, includes, configs and paths."""

import pytest
from driver import one


def parameters(driver, suite, *args):
    """What the one case's worker was given."""
    run = driver.run(suite, *args)
    assert run.code == 0, run.console
    (effective,) = run.effective
    return effective["parameters"]


def test_axes_come_in_the_order_written_less_exclude_plus_extra(scripted):
    suite = one(
        matrix={"text": ["x", "y"], "size": {"from": "4KiB", "to": "100KiB", "times": 4}},
        exclude=[{"text": "y", "size": ["4k", 16384]}],
        extra=[{"size": "1GiB", "text": "z"}],
    )
    assert scripted.list(suite) == [
        "a/text:x/size:4KiB",
        "a/text:x/size:16KiB",
        "a/text:x/size:64KiB",
        "a/text:y/size:64KiB",
        "a/text:z/size:1GiB",
    ]


@pytest.mark.parametrize(
    ("axis", "written", "spelled"),
    [
        ("size", ["256 mib", "1.5GiB", "4k", 1000, 7], ["256MiB", "1536MiB", "4KiB", "1kB", "7B"]),
        ("pause", ["0.2s", "90 s", "120s"], ["200ms", "90s", "2min"]),
        ("limit", ["10GB/s"], ["10GB%2Fs"]),
        ("share", {"from": 0.1, "to": 0.3, "step": 0.1}, ["0.1", "0.2", "0.3"]),
        ("count", {"from": 1, "to": 4, "times": 1.3}, ["1", "2", "3", "4"]),
        ("text", ["a/b:c%d\te"], ["a%2Fb%3Ac%25d%09e"]),
    ],
)
def test_values_have_one_spelling_in_ids(scripted, axis, written, spelled):
    assert scripted.list(one(matrix={axis: written})) == [f"a/{axis}:{each}" for each in spelled]


def test_an_axis_may_be_a_variable(scripted):
    run = scripted.run(one(with_={"size": "${n}kB"}, matrix={"n": [2, 3]}, samples="${n}"))
    assert list(run.cases) == ["a/n:2", "a/n:3"]
    assert [case["metrics"]["bytes"]["value"] for case in run.cases.values()] == [2000, 3000]
    assert [case["metrics"]["time"]["n"] for case in run.cases.values()] == [2, 3]


def test_ids_hold_nothing_from_the_environment(scripted):
    scripted.env["WHO"] = "somebody"
    assert scripted.list(one(matrix={"text": ["${env.WHO}"]})) == ["a/text:${env.WHO}"]


def test_later_variables_win(scripted):
    scripted.write("base.yaml", "vars: {a: base, b: base, c: base, d: base}")
    scripted.write("config.yaml", "vars: {c: config, d: config}")
    suite = one(with_={"text": "${a} ${b} ${c} ${d}"}, samples=1) | {
        "include": ["base.yaml"],
        "vars": {"b": "suite", "c": "suite", "d": "suite"},
    }
    given = parameters(scripted, suite, "--set", "d=set", "--config", "config.yaml")
    assert given["text"] == "base suite config set"


def test_a_value_never_becomes_syntax(scripted):
    suite = one(with_={"run": "echo ${x} 'two words' $$HOME", "text": "${env.X}"}, samples=1)
    scripted.env["X"] = "${x}"
    given = parameters(scripted, suite, "--set", "x=a: b; 'c' # d")
    assert given["run"]["arguments"] == ["echo", "a: b; 'c' # d", "two words", "$HOME"]
    assert given["text"] == "${x}"


def test_scalars_in_run_and_env_stay_as_typed(scripted):
    given = parameters(
        scripted,
        """
        benchmarks:
          - name: a
            workload: loop
            samples: 1
            with: {run: [x, 1.10, 010, off], env: {A: 1.10, B: off}}
        """,
    )
    assert given["run"]["arguments"] == ["x", "1.10", "010", "off"]
    assert given["env"] == {"A": "1.10", "B": "off"}


def test_a_list_splices_into_a_list(scripted):
    suite = one(matrix={"text": ["first", "${more}"]}) | {"vars": {"more": []}}
    assert scripted.list(suite) == ["a/text:first"]
    assert scripted.list(suite, "--set", "more=[x,y]") == ["a/text:first", "a/text:x", "a/text:y"]


def test_a_null_variable_must_be_set(scripted):
    suite = one(matrix={"size": "${size}"}) | {"vars": {"size": None}}
    assert "--set size=VALUE" in scripted.refuse(suite)
    assert scripted.list(suite, "--set", "size=1MiB") == ["a/size:1MiB"]
    assert "did you mean 'size'?" in scripted.refuse(suite, "--set", "size=1", "--set", "sise=1")


def test_paths_are_relative_to_where_they_were_written(scripted):
    folder = scripted.folder.resolve()
    scripted.write("suites/parts/base.yaml", "vars: {where: data}")
    suite = scripted.write(
        "suites/main.yaml",
        """
        include: parts/base.yaml
        benchmarks:
          - name: a
            workload: loop
            samples: 1
            with: {path: "${where}", run: x, text: "${cwd}"}
        """,
    )
    given = parameters(scripted, suite)
    assert given["path"] == f"{folder}/suites/parts/data"
    assert given["run"]["folder"] == f"{folder}/suites"
    assert given["text"] == str(folder)
    assert parameters(scripted, suite, "--set", "where=typed")["path"] == f"{folder}/typed"


def test_defaults_merge_by_key_and_pass_by_a_workload_without_them(scripted):
    run = scripted.run("""
        defaults:
          workload: loop
          samples: 2
          with: {size: 5kB, text: shared}
        benchmarks:
          - {name: a}
          - {name: b, samples: 3, with: {size: 6kB}}
          - {name: c, workload: facts}
    """)
    a, b, _ = run.effective
    assert (a["parameters"]["size"], a["parameters"]["text"]) == (5000, "shared")
    assert (b["parameters"]["size"], b["parameters"]["text"]) == (6000, "shared")
    assert [run.cases[name]["metrics"]["time"]["n"] for name in "ab"] == [2, 3]
    assert run.code == 0


def test_a_file_included_twice_counts_once(scripted):
    scripted.write("shared.yaml", "benchmarks: [{name: shared, workload: loop}]")
    scripted.write("left.yaml", "include: shared.yaml")
    assert scripted.list(one() | {"include": ["left.yaml", "shared.yaml"]}) == ["shared", "a"]


def test_a_config_may_add_gates_but_not_benchmarks(scripted):
    scripted.write("slow.yaml", "gates: [{benchmark: a, check: time < 1us}]")
    run = scripted.run(one(samples=6), "--config", "slow.yaml")
    assert (run.code, run.gates[0]["source"]["file"]) == (1, "slow.yaml")
    scripted.write("bad.yaml", "benchmarks: [{name: b, workload: loop}]")
    done = scripted.call("list", "suite.yaml", "--config", "bad.yaml")
    assert done.returncode == 2
    assert "not benchmarks" in done.stderr


def test_several_suites_keep_their_own_variables(scripted):
    for name in "xy":
        scripted.write(
            f"{name}.yaml",
            f"""
            vars: {{v: {name}}}
            benchmarks: [{{name: {name}, workload: loop, matrix: {{text: ["${{v}}"]}}}}]
            """,
        )
    assert scripted.call("list", "x.yaml", "y.yaml").stdout == "x/text:x\ny/text:y\n"


def test_filter_and_tags_select(scripted):
    suite = """
        defaults: {workload: loop, matrix: {count: [1, 2]}}
        benchmarks:
          - {name: a, tags: [fast]}
          - {name: b, tags: [slow]}
          - {name: c}
    """
    assert scripted.list(suite, "--filter", "[ab].*:2$") == ["a/count:2", "b/count:2"]
    assert scripted.list(suite, "--tag", "slow") == ["b/count:1", "b/count:2"]
    both = scripted.list(suite, "--tag", "slow", "--tag", "fast", "--filter", ":1")
    assert both == ["a/count:1", "b/count:1"]


def test_a_variable_that_changes_nothing_is_warned_of(scripted):
    scripted.write("config.yaml", "vars: {flor: 1, for_another_suite: 2}")
    suite = one(with_={"size": "${floor}${n}"}, matrix={"n": [1]}) | {"vars": {"floor": 5, "n": 1}}
    said = scripted.call("list", scripted.suite_path(suite), "--config", "config.yaml").stderr
    assert "did you mean 'floor'?" in said
    assert "an axis of that name hides it" in said
    assert said.count("warning") == 2
