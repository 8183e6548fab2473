#!/usr/bin/env python3
"""Runs `skillcheck check` or `skillcheck mission` in shards on HyperQueue, and prints the merged JSON.

    submit.py --shards 64 mission search.pars --runs 1000000000
    submit.py --shards 8 --local 2 check robot.rl -p safety.props

The workers must see this folder and the program at the same paths. The exit status is that of the whole job.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from hyperqueue import Client, Job, LocalCluster
from hyperqueue.client import FailedJobsException
from hyperqueue.cluster import WorkerConfig
from hyperqueue.ffi.protocol import ResourceRequest

BAD_INPUT = 2
# Statuses 1 and 3 are verdicts, so they are no failure of the task.
TOLERANT = ["sh", "-c", '"$@"; case $? in 0 | 1 | 3) ;; *) exit 2 ;; esac', "sh"]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shards", type=int, required=True, help="the number of parts")
    parser.add_argument("--cpus", type=int, default=1, help="cores for each part (default: 1)")
    parser.add_argument("--folder", type=Path, default=Path("shards"), help="for the parts' results (default: shards)")
    parser.add_argument("--skillcheck", default="skillcheck", help="the program, if it is not on the path")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--server-dir", help="of a running server (default: HyperQueue's own)")
    where.add_argument("--local", type=int, metavar="WORKERS", help="start a cluster on this machine")
    parser.add_argument("command", nargs=argparse.REMAINDER, help="the skillcheck command, without output options")
    args = parser.parse_args()
    program = shutil.which(args.skillcheck)
    if program is None:
        parser.error(f"cannot find {args.skillcheck}")
    if not args.command or min(args.shards, args.cpus) < 1 or (args.local is not None and args.local < 1):
        parser.error("give a command, and at least one shard, core and worker")
    args.skillcheck = str(Path(program).absolute())
    return args


@contextlib.contextmanager
def connect(args: argparse.Namespace) -> Iterator[Client]:
    if args.local is None:
        yield Client(args.server_dir)
        return
    with LocalCluster() as cluster:
        for _ in range(args.local):
            cluster.start_worker(WorkerConfig(cores=args.cpus))
        yield cluster.client()


def main() -> int:
    args = arguments()
    args.folder.mkdir(parents=True, exist_ok=True)
    results = [args.folder.absolute() / f"{index}.json" for index in range(args.shards)]
    job = Job(default_workdir=Path.cwd(), max_fails=0, name="skillcheck")
    for index, result in enumerate(results):
        part = ["--shard", f"{index}/{args.shards}", "--threads", str(args.cpus), "--format", "json"]
        job.program(
            [*TOLERANT, args.skillcheck, *args.command, *part],
            stdout=str(result),
            stderr=str(result.with_suffix(".log")),
            resources=ResourceRequest(cpus=args.cpus),
        )
    # A local server prints a table, which must stay out of the JSON.
    report = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    with connect(args) as client:
        try:
            client.wait_for_jobs([client.submit(job)])
        except FailedJobsException as failure:
            for index in sorted(task for tasks in failure.failed_tasks.values() for task in tasks)[:1]:
                log = results[index].with_suffix(".log")
                print(log.read_text() if log.exists() else failure, file=sys.stderr)
            return BAD_INPUT
    return subprocess.run([args.skillcheck, "merge", *results], stdout=report, check=False).returncode


if __name__ == "__main__":
    sys.exit(main())
