"""Run a command beside a throw-away SLURM of one node: `python local_slurm.py COMMAND...`, as root.

The daemons get a network and mounts of their own, so they reach nothing and disturb no real cluster.
SLURM's record of each finished job goes to slurm_jobs.txt in the current folder.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

INSIDE = "NRLFLOW_INSIDE_NAMESPACES"


def configuration(folder):
    host = socket.gethostname().split(".")[0]
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "ProctrackType": "proctrack/linuxproc",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU_Memory",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "JobCompType": "jobcomp/filetxt",
        "JobCompLoc": Path("slurm_jobs.txt").absolute(),
        "SlurmdParameters": "config_overrides",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000",
        "PartitionName": "all Nodes=ALL Default=YES",
    }
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def wait_until(ready):
    deadline = time.monotonic() + 60
    while not ready():
        if time.monotonic() > deadline:
            sys.exit("SLURM did not start.")
        time.sleep(0.2)


def run_beside_slurm(command):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        folder.chmod(0o755)

        def daemon(*words):
            process = stack.enter_context(
                subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.terminate)

        (folder / "slurm.conf").write_text(configuration(folder))
        for words in (
            ["ip", "link", "set", "lo", "up"],
            ["ip", "address", "add", "127.0.0.2/8", "dev", "lo"],  # SLURM's look-ups need a second address
            ["mount", "--bind", folder, "/etc/slurm"],
            ["mungekey", "--create", "--keyfile", folder / "munge.key"],
        ):
            subprocess.run(words, check=True)
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        daemon("munged", "--foreground", *(f"--{name}={folder}/munge.{end}" for name, end in files.items()))
        wait_until((folder / "munge.socket").exists)
        daemon("slurmctld", "-D")
        daemon("slurmd", "-D")
        wait_until(lambda: b"idle" in subprocess.run(["sinfo"], capture_output=True).stdout)
        return subprocess.run(command).returncode


if __name__ == "__main__":
    if INSIDE not in os.environ:
        os.execvpe(
            "unshare", ["unshare", "--net", "--mount", sys.executable, *sys.argv], os.environ | {INSIDE: "1"}
        )
    sys.exit(run_beside_slurm(sys.argv[1:]))
