"""Variants that load one library or module, though each was meant to have its own."""

import shutil
import subprocess
import sys

import pytest
from driver import BUILD, one

GATE = {"regression": {"metric": "time", "tolerance": "5%"}}


def compile_c(source, target, *flags):
    target.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-xc", "-", "-o", target, *flags]
    subprocess.run(command, input=source, text=True, check=True)


def two_builds(folder, link):
    """`new` is a copy of the folder `old`, with its library rebuilt."""
    library = ["-shared", "-fPIC"]
    compile_c("int pack(void) { return 1; }", folder / "old/lib/libpack.so", *library)
    main = "int pack(void); int main(void) { return !pack(); }"
    compile_c(main, folder / "old/bin/app", f"-L{folder}/old/lib", "-lpack", f"-Wl,{link}")
    shutil.copytree(folder / "old", folder / "new")
    compile_c("int pack(void) { return 2; }", folder / "new/lib/libpack.so", *library)


def note_of(ikbench, old, new, workload="command", **keys):
    variants = {"old": old, "new": new}
    run = ikbench.run(one(workload, [GATE], variants=variants, samples=2, warmup=0, **keys))
    assert [case["status"] for case in run.cases.values()] == ["ok", "ok"], run.console
    assert all(set(effective) == {"program", "sha256"} for effective in run.effective)
    notes = run.report["comparisons"][0].get("notes", [])
    note = "".join(each for each in notes if "compared with itself" in each)
    assert note in run.gates[0]["reason"]
    return note


@pytest.mark.parametrize(
    ("runpath", "is_shared"), [("{}/old/lib", True), ("$ORIGIN/../lib", False)]
)
def test_a_copied_build_folder(ikbench, runpath, is_shared):
    two_builds(ikbench.folder, "-rpath," + runpath.format(ikbench.folder))
    note = note_of(ikbench, {"run": ["old/bin/app"]}, {"run": ["new/bin/app"]})
    assert "load libpack.so from the same place" in note if is_shared else note == ""


@pytest.mark.parametrize(("tags", "is_shared"), [("disable", True), ("enable", False)])
def test_an_rpath_wins_over_the_search_path_and_a_runpath_does_not(ikbench, tags, is_shared):
    two_builds(ikbench.folder, f"--{tags}-new-dtags,-rpath,{ikbench.folder}/old/lib")
    old, new = ({"env": {"LD_LIBRARY_PATH": f"{name}/lib"}} for name in ("old", "new"))
    note = note_of(ikbench, old, new, with_={"run": ["old/bin/app"]})
    assert "load libpack.so from the same place" in note if is_shared else note == ""


def test_google_benchmark_binaries_are_traced_too(ikbench):
    two_builds(ikbench.folder, "-rpath,$ORIGIN/../lib")
    for name in ("old", "new"):
        shutil.copy(BUILD / "tests" / "gbench-specimen", ikbench.folder / name / "bin/app")
    settings = {"filter": "^versions/same", "min_time": "1ms"}
    settings["env"] = {"LD_PRELOAD": str(ikbench.folder / "old/lib/libpack.so")}
    old, new = {"run": ["old/bin/app"]}, {"run": ["new/bin/app"]}
    assert "load libpack.so from" in note_of(ikbench, old, new, "gbench", with_=settings)


@pytest.mark.parametrize(
    ("old", "new", "is_shared"),
    [("old/src", "new/src", False), ("new/src", "new/src", True), ("old", "new", True)],
)
def test_two_checkouts_of_a_python_package(ikbench, old, new, is_shared):
    # A .pth file is how an editable install finds its checkout.
    ikbench.write("site/pack.pth", f"{ikbench.folder}/new/src\n")
    ikbench.write("site/common/__init__.py", "")
    ikbench.write("site/common/codec.py", "")
    for name in ("old", "new"):
        ikbench.write(f"{name}/src/pack/__init__.py", "")
        ikbench.write(f"{name}/src/pack/codec.py", f"VERSION = '{name}'\n")
        script = "import site; site.addsitedir('site'); import json, common.codec, pack.codec\n"
        ikbench.write(f"{name}/bench.py", script)
    variants = [
        {"run": [sys.executable, f"{name}/bench.py"], "env": {"PYTHONPATH": path}}
        for name, path in (("old", old), ("new", new))
    ]
    note = note_of(ikbench, *variants)
    assert "pack.codec from the same place" in note if is_shared else note == ""
    assert "common" not in note


def test_variants_of_one_folder_are_not_run_again(ikbench):
    old, new = ({"run": ["sh", "-c", f"echo {name} >> starts"]} for name in "ab")
    assert note_of(ikbench, old, new) == ""
    assert sorted((ikbench.folder / "starts").read_text().split()) == list("aabb")
