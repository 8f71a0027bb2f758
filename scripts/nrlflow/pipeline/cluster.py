"""What the nodes of a SLURM partition offer, so that no job waits for what can never come."""

import math
import re
import subprocess
from collections.abc import Iterable
from typing import NamedTuple

from nrlflow.errors import TooLargeError
from nrlflow.pipeline.forecast import Pending
from nrlflow.train.run import LEAN_METHODS


class Node(NamedTuple):
    """The most that one job can get. By default there is no limit."""

    cores: float = math.inf
    mem_mb: float = math.inf
    minutes: float = math.inf

    def require_room(self, jobs: Iterable[Pending]) -> None:
        for job in jobs:
            if (wanted := job.resources.mem_mb()) > self.mem_mb:
                raise TooLargeError(
                    f"{job.title} needs about {wanted:,} MB, and no node of the partition has more than "
                    f"{self.mem_mb:,} MB, so it would never start. Leave that method out, or name another "
                    f"partition with --default-resources slurm_partition=NAME. {LEAN_METHODS}"
                )


def largest_node(partitions: str | None) -> Node:
    """Of the partitions named in this list with commas, or of the default one. It has the most memory."""
    try:
        listed = subprocess.run(
            ["sinfo", "--noheader", "--exact", "--format=%P %c %m %l"], capture_output=True, text=True
        ).stdout
    except OSError:  # as in a dry run away from the cluster
        listed = ""
    return parse_nodes(listed, partitions)


def parse_nodes(listed: str, partitions: str | None) -> Node:
    nodes = [
        Node(int(cores), int(memory), _minutes(time))
        for name, cores, memory, time in re.findall(r"^(\S+) (\d+)\+? (\d+)\+? (\S+)$", listed, re.MULTILINE)
        if (name.rstrip("*") in partitions.split(",") if partitions else name.endswith("*"))
    ]
    largest = max(nodes, key=lambda node: (node.mem_mb, node.cores), default=Node())
    # A cluster that does not schedule memory lists 1 MB.
    return largest if largest.mem_mb > 1 else largest._replace(mem_mb=math.inf)


def _minutes(limit: str) -> float:
    """From SLURM's [days-][hours:]minutes:seconds."""
    if not (match := re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)):
        return math.inf
    days, hours, minutes = (int(each or 0) for each in match.groups())
    return 60 * (24 * days + hours) + minutes
