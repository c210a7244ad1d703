"""`--slurm` on a real cluster that is set up as sites set theirs up."""

import re

from driver import eventually
from generated import verdicts_of
from slurm_cluster import QUICK, running

CLOUD = [
    "NodeName=c[1-2] State=CLOUD NodeAddr=127.0.0.1 Port=[17004-17005]",
    "PartitionName=mixed Nodes=n1,c[1-2]",
]


def jobs(cluster):
    """What each job asked for, the oldest first."""
    lines = cluster.call("scontrol", "--oneliner", "show", "job").splitlines()
    found = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if "JobId=" in line]
    return sorted(found, key=lambda job: int(job["JobId"]))


def flags_of(cluster, node):
    return cluster.call("sinfo", "--noheader", f"--nodes={node}", "--Format=StateComplete:0")


def test_nodes_under_maintenance_are_qualified_in_their_reservation(ikbench):
    with running(ikbench) as cluster:
        reservation = "ReservationName=upgrade StartTime=now Duration=10 Users=root Flags=maint"
        cluster.call("scontrol", "create", "reservation", *reservation.split(), "Nodes=n[2-3]")
        eventually(lambda: "maintenance" in flags_of(cluster, "n2"))
        code, report, console = cluster.run(QUICK, "--nodelist=n2")
        assert (code, jobs(cluster)) == (3, [])
        assert "name its reservation with --reservation" in console

        code, report, console = cluster.run(QUICK, "--reservation=upgrade")
        assert (code, verdicts_of(report)) == (0, {"n2": "PASS", "n3": "PASS"}), console
        code, report, console = cluster.run(QUICK, "--slurm-arg=--reservation=upgrade")
        assert verdicts_of(report) == {"n1": "NOT RUN", "n2": "PASS", "n3": "PASS"}, console

        # Slurm shows this one as plain `maint`, like the other.
        cluster.call("scontrol", "update", "NodeName=n3", "State=POWER_DOWN")
        ikbench.env["SBATCH_RESERVATION"] = "upgrade"
        code, report, console = cluster.run(QUICK, "--nodelist=n[2-3]")
        assert (code, verdicts_of(report)) == (3, {"n2": "PASS", "n3": "NOT RUN"})
        assert "Left 1 node powered down" in console


def test_cloud_nodes_are_booted_only_when_asked(ikbench):
    # With this setting they are listed, as they always are from version 23.02.
    with running(ikbench, *CLOUD, "PrivateData=cloud") as cluster:
        code, report, console = cluster.run(QUICK, "--partition=mixed")
        assert verdicts_of(report) == {"c1": "NOT RUN", "c2": "NOT RUN", "n1": "PASS"}
        assert (code, report["bad_nodes"]) == (3, [])
        assert "Left 2 nodes powered down; --power-up boots" in console
        assert [job["ReqNodeList"] for job in jobs(cluster)] == ["n1"]

        # No machine boots here, so the job waits until its deadline.
        code, _, console = cluster.run(QUICK, "--nodelist=c1", "--power-up", "--deadline=2s")
        assert (code, "waiting to start (its node is powering up)" in console) == (3, True), console
        eventually(lambda: "powering_up" in flags_of(cluster, "c1"))
        assert "powered_down" in flags_of(cluster, "c2")


def test_a_cloud_node_that_slurm_hides_gets_no_job(ikbench):
    with running(ikbench, *CLOUD) as cluster:
        code, report, _ = cluster.run(QUICK, "--nodelist=c1")
        assert (code, jobs(cluster)) == (3, [])
        assert "powered down" in report["nodes"][0]["reason"]


def test_jobs_ask_for_every_gpu_and_for_what_the_limits_allow(ikbench):
    settings = [
        "MaxMemPerNode=600",
        "PartitionName=short Nodes=n1 MaxMemPerNode=500 MaxTime=30",
        "PartitionName=cpus Nodes=n2 MaxMemPerCPU=400",
        "PartitionName=roomy Nodes=n3 MaxMemPerNode=5000 MaxTime=1-0",
    ]
    with running(ikbench, *settings) as cluster:

        def asked(*options):
            code, _, console = cluster.run(QUICK, *options)
            assert code == 0, console
            job = jobs(cluster)[-1]
            memory = job.get("MinMemoryNode") or job["MinMemoryCPU"] + " a CPU"
            return memory, job["TimeLimit"], job["TresPerNode"].replace("gres:", "")

        assert asked("--nodelist=n1") == ("600M", "01:01:00", "gpu:2")
        assert asked("--partition=short") == ("500M", "00:30:00", "gpu:2")
        assert asked("--partition=cpus") == ("400M a CPU", "01:01:00", "gpu:2")
        assert asked("--partition=roomy") == ("1000M", "01:01:00", "gpu:2")
        ikbench.env |= {"SBATCH_MEM_PER_CPU": "300", "SBATCH_GRES": "nic:1"}
        assert asked("--nodelist=n1") == ("300M a CPU", "01:01:00", "gpu:2,nic:1")
