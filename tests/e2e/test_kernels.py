"""The kernels' source and PTX, as the vendors' own compilers see them."""

import ctypes
import hashlib
import os
import pickle
import re
import shutil
import subprocess
import sys

import pytest
from driver import ROOT

SOURCE = ROOT / "harness/platform/kernels/kernels.cl"
PTX = SOURCE.with_suffix(".ptx")
NAMES = re.findall(r"^KERNEL (\w+)", SOURCE.read_text(), re.MULTILINE)
HIPRTC = ROOT / ".cache/hiprtc/lib/libhiprtc.so"


def test_the_ptx_is_of_todays_source():
    text = PTX.read_text()
    assert hashlib.sha256(SOURCE.read_bytes()).hexdigest() in text, "run ci/ptx"
    assert re.findall(r"\.entry (\w+)", text) == NAMES


def test_the_kernels_of_bandwidth_move_16_bytes_at_a_time():
    for body in PTX.read_text().split(".entry ")[2:5]:
        assert body.count(".global") == body.count(".v2.u64") >= 4


def test_ptxas_takes_the_ptx_for_every_architecture_that_it_knows(tmp_path):
    ptxas = shutil.which("ptxas", path=os.environ["PATH"] + ":/usr/local/cuda/bin")
    if ptxas is None:
        pytest.skip("the CUDA toolkit is not installed")
    usage = subprocess.run([ptxas, "--help"], capture_output=True, text=True, check=True).stdout
    architectures = set(re.findall(r"'(sm_\d+[af]?)'", usage))
    assert "sm_90" in architectures
    for each in architectures:
        command = [ptxas, "-v", "--warning-as-error", "-arch", each, PTX, "-o", tmp_path / "out"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        assert done.stderr.count(" 0 bytes spill stores") == len(NAMES), done.stderr


def compile_for(architecture):
    """Gives the status, the log and the code object."""
    hiprtc = ctypes.CDLL(HIPRTC)
    program = ctypes.c_void_p()
    source = SOURCE.read_bytes()
    assert hiprtc.hiprtcCreateProgram(ctypes.byref(program), source, b"k.hip", 0, None, None) == 0
    options = (ctypes.c_char_p * 2)(b"-O3", f"--offload-arch={architecture}".encode())
    status = hiprtc.hiprtcCompileProgram(program, 2, options)

    def read(what):
        size = ctypes.c_size_t()
        getattr(hiprtc, f"hiprtcGet{what}Size")(program, ctypes.byref(size))
        output = ctypes.create_string_buffer(size.value + 1)
        getattr(hiprtc, f"hiprtcGet{what}")(program, output)
        return output.raw

    return status, read("ProgramLog").strip(b"\0"), read("Code")


@pytest.mark.skipif(not HIPRTC.exists() and not os.environ.get("CI"), reason="CI=true installs it")
@pytest.mark.parametrize("architecture", ["gfx942", "gfx90a", "gfx1100"])
def test_the_real_hiprtc_compiles_the_source(architecture):
    program = "import pickle, sys, test_kernels\n"
    program += f"sys.stdout.buffer.write(pickle.dumps(test_kernels.compile_for({architecture!r})))"
    # In a process of its own, since it needs a newer C++ library than this one may have loaded.
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT / "tests/e2e", stdout=subprocess.PIPE, check=True
    )
    status, log, code = pickle.loads(done.stdout)
    assert (status, log) == (0, b"")
    assert code.startswith(b"\x7fELF") and architecture.encode() in code
    assert all(f"{name}.kd".encode() in code for name in NAMES)
