"""The `weights_load` workload on a real disk."""

import json
import os

import pytest
from disks import after_mounting, assert_error, needs_root
from driver import one

MIB = 1 << 20


def weights(path, gates=(), **parameters):
    return one("weights_load", gates, with_={"path": str(path), **parameters})


def test_a_hub_snapshot_is_read_from_the_disk_and_left_as_it_was(ikbench, disk):
    sizes = {"a.safetensors": 17 * MIB + 123, "vae/b.safetensors": MIB, "copy.bin": 2 * MIB}
    for index, (name, size) in enumerate(sizes.items()):
        blob, link = disk / f"blob{index}", disk / "snapshots/main" / name
        blob.write_bytes(os.urandom(size))
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(blob)
    (disk / "twice.safetensors").symlink_to(disk / "blob0")
    before = {path: path.lstat().st_mtime_ns for path in [disk, *disk.rglob("*")]}

    run = ikbench.run(weights(disk, ["bandwidth > 1B/s"]))
    assert (run.code, run.verdicts) == (0, ["PASS"]), run.console
    (used,), metrics = run.effective, run.case["metrics"]
    assert (len(used["shards"]), metrics["size"]["value"]) == (2, 18 * MIB + 123)
    assert metrics["time"]["value"] * metrics["bandwidth"]["value"] == pytest.approx(18 * MIB + 123)
    # The files were just written, so the page cache held every byte.
    assert used["bytes_counted"]["read"] >= used["bytes_claimed"]["read"] >= 13 * 18 * MIB
    assert [level["workers"] for level in used["levels"]] == [1, 2, 3, 1]
    first, last = (used["levels"][i]["bandwidth"] for i in (0, -1))
    steady = min(first, last) >= 0.95 * max(first, last)
    assert metrics["best_workers"]["value"] == (used["workers"] if steady else None)
    assert before == {path: path.lstat().st_mtime_ns for path in [disk, *disk.rglob("*")]}


def test_an_adapter_is_not_taken_for_the_model(ikbench, disk):
    (disk / "model").mkdir()
    (disk / "model/adapter.safetensors").write_bytes(os.urandom(MIB))
    (disk / "elsewhere").mkdir()
    (disk / "elsewhere/pytorch_model.bin").write_bytes(os.urandom(5 * MIB))
    (disk / "model/transformer").symlink_to("../elsewhere")
    run = ikbench.run(weights(disk / "model"))
    assert run.effective[0]["shards"] == ["pytorch_model.bin"]
    assert "and not the 1 MiB in .safetensors files" in " ".join(run.data(run.case)["findings"])


def test_one_shard_stands_for_its_set(ikbench, disk):
    shards = [disk / f"m-0000{n}-of-00003.gguf" for n in (1, 2, 3)]
    for path in [*shards, disk / "other.gguf"]:
        path.write_bytes(os.urandom(MIB))
    run = ikbench.run(weights(shards[0], workers=1))
    assert sorted(run.effective[0]["shards"]) == [path.name for path in shards]
    assert run.case["metrics"]["size"]["value"] == 3 * MIB
    shards[1].unlink()
    assert_error(ikbench.run(weights(shards[0])), f"{shards[1].name}: this shard is missing")


def test_weights_that_are_there_twice_are_read_once(ikbench, disk):
    for name in ("consolidated", "model"):
        (disk / f"{name}.safetensors").write_bytes(os.urandom(MIB))
    assert ikbench.run(weights(disk, workers=1)).effective[0]["shards"] == ["model.safetensors"]


def index(*names):
    return json.dumps({"weight_map": {f"t{n}": name for n, name in enumerate(names)}})


@pytest.mark.parametrize(
    ("read", "left", "indexes"),
    [
        (
            ["a.safetensors", "b.safetensors"],
            ["c.safetensors", "old/d.safetensors"],
            {"model.safetensors.index.json": index("a.safetensors", "./b.safetensors")},
        ),
        (
            ["unet/a.bin", "vae/b.bin"],
            ["unet/c.bin"],
            {"unet/pytorch_model.bin.index.json": index("a.bin")},
        ),
        (
            ["a.safetensors"],
            ["original/b.safetensors"],
            {"model.safetensors.index.json": index("gone.safetensors")},
        ),
        (
            ["a.safetensors", "b.fp16.safetensors"],
            ["a.fp16.safetensors"],
            {"model.safetensors.index.json": "{"},
        ),
    ],
)
def test_only_the_copy_that_a_loader_reads_is_read(ikbench, disk, read, left, indexes):
    for name in read + left:
        (disk / name).parent.mkdir(exist_ok=True)
        (disk / name).write_bytes(os.urandom(MIB))
    for name, text in indexes.items():
        (disk / name).write_text(text)
    run = ikbench.run(weights(f"{disk}/", workers=1))
    assert sorted(run.effective[0]["shards"]) == [os.path.basename(name) for name in read]
    assert run.case["metrics"]["size"]["value"] == len(read) * MIB
    assert left[0] in " ".join(run.data(run.case)["findings"])


def test_a_shard_that_the_index_names_must_be_there(ikbench, disk):
    (disk / "a.safetensors").write_bytes(os.urandom(MIB))
    (disk / "model.safetensors.index.json").write_text(index("a.safetensors", "b.safetensors"))
    assert_error(ikbench.run(weights(disk)), "b.safetensors: this shard is missing")


def allocate(path):
    with path.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, 4 * MIB)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (allocate, "the kernel counts"),
        (
            lambda path: path.write_text("version https://git-lfs.github.com/spec/v1\n"),
            "LFS pointer",
        ),
        (lambda path: path.symlink_to("absent"), "model.gguf: No such file"),
        (lambda path: path.with_stem("m-00001-of-00002").touch(), "has only 1 of its 2"),
        (os.mkfifo, "model.gguf is not an ordinary file"),
        (lambda path: path.touch(), "timing needs 1 MiB"),
        (lambda path: None, "holds no file that ends in .safetensors"),
    ],
)
def test_what_is_not_a_model_on_a_disk_gives_no_figure(ikbench, disk, make, words):
    make(disk / "model.gguf")
    assert_error(ikbench.run(weights(disk)), words)


@needs_root
def test_a_shard_that_links_into_memory_is_refused(ikbench, disk):
    script = """
        head -c 2M /dev/urandom >a.gguf
        mkdir .ram; mount -t tmpfs none .ram; cp a.gguf .ram/b; ln -s .ram/b b.gguf"""
    assert_error(after_mounting(ikbench, script, disk).run(weights(disk)), "kept in memory")


def test_an_unfinished_download_is_an_error(ikbench, disk):
    header = json.dumps({"w": {"dtype": "U8", "shape": [3 * MIB], "data_offsets": [0, 3 * MIB]}})
    start = len(header).to_bytes(8, "little") + header.encode()
    (disk / "a.safetensors").write_bytes(start + os.urandom(2 * MIB))
    assert "it is truncated" in ikbench.run(weights(disk)).case["reason"]
    (disk / "a.safetensors").write_bytes(start + os.urandom(3 * MIB))
    (disk / "b.safetensors").touch()
    assert "b.safetensors is empty" in ikbench.run(weights(disk)).case["reason"]
