"""Each report for people leads with the cause that stopped a run, once, and with the next step."""

import html
import re
import socket

import pytest
from driver import ROOT, one
from fake_machine import Gpu, hide_real_gpus, install

PCIE = (ROOT / "suites/pcie.yaml", "--set=size=1MiB")


def reports(driver, suite, *args):
    """The exit code, and what each report says, on one line and without its markup."""
    driver.env |= {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(driver.folder)}
    files = ("--report=markdown=r.md", "--report=html=r.html")
    done = driver.call("run", driver.suite_path(suite), *files, *args)
    page = (driver.folder / "r.html").read_text().partition("</style>")[2]
    texts = {
        "console": done.stdout,
        "markdown": (driver.folder / "r.md").read_text().replace("\\", ""),
        "html": html.unescape(re.sub("<[^>]*>", " ", page)),
        "annotations": "\n".join(re.findall("^::.*", done.stderr, re.MULTILINE)),
    }
    return done, {name: " ".join(text.split()) for name, text in texts.items()}


def assert_leads(driver, suite, *args, code, cause, next_step):
    done, texts = reports(driver, suite, *args)
    assert done.returncode == code, done.stdout
    assert cause in done.stdout.splitlines()[0]
    for name, text in texts.items():
        assert (text.count(cause), text.count(next_step)) == (1, 1), f"{name}: {text}"
        assert "Gates" not in text.partition(next_step)[0], f"{name}: {text}"
    assert texts["annotations"].count("::error") == 1
    return done


@pytest.mark.parametrize("backend", ["auto", "cuda"])
def test_no_gpu(ikbench, backend):
    hide_real_gpus(ikbench)
    args = (f"--set=backend={backend}", "--filter=pinned|pageable")
    assert_leads(
        ikbench,
        *PCIE,
        *args,
        code=3,
        cause="no GPU was found",
        next_step="install the GPU's driver",
    )


def test_no_gpu_is_one_cause_in_whatever_words_a_workload_says_it(ikbench):
    hide_real_gpus(ikbench)
    args = ("--filter=inventory|health|pcie", "--set=size=1MiB")
    _, texts = reports(ikbench, ROOT / "suites/qualify.yaml", *args)
    assert texts["console"].count("(CUDA: ") == 1, texts["console"]


@pytest.mark.parametrize(("backend", "cause"), [("cuda", "cuInit failed"), ("hip", "Init failed")])
def test_a_broken_driver(ikbench, backend, cause):
    install(ikbench, Gpu(), backend=backend, init_status=803)
    done = assert_leads(ikbench, *PCIE, code=4, cause=cause, next_step="does not start")
    assert done.stderr.count(cause) == 2  # In the progress, and in the annotation.


def test_a_server_that_is_down(ikbench):
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        url = f"--set=url=http://127.0.0.1:{bound.getsockname()[1]}"
        suite = ROOT / "suites/serving.yaml"
        assert_leads(
            ikbench,
            suite,
            url,
            code=4,
            cause="cannot reach the server",
            next_step="start the server",
        )


def test_a_missing_folder(ikbench):
    args = (ROOT / "suites/nvme.yaml", "--set=path=/no/<b>such")
    assert_leads(ikbench, *args, code=4, cause="/no/<b>such", next_step="make or mount")


def test_missing_weights(ikbench):
    suite = one("weights_load", ["time < 1s"], with_={"path": "/no/such.gguf"})
    assert_leads(ikbench, suite, code=4, cause="/no/such.gguf", next_step="correct that path")


def test_a_missing_program(ikbench):
    suite = one("command", ["time < 1s"], with_={"run": ["./absent", "${n}"]}, matrix={"n": [1, 2]})
    assert_leads(
        ikbench, suite, code=4, cause="cannot run './absent'", next_step="install or build"
    )
