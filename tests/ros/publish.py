"""Plays two managers over Cyclone DDS for a monitor that it starts: publish.py MONITOR_COMMAND...

It prints the diagnostics that come back: before any status, after each state on standard input, then with the arm's
manager silent, back, and gone.
"""

import functools
import json
import os
import pathlib
import queue
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("this runs only in a network namespace that has nothing but loopback")

import mission
from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.idl import make_idl_struct, types
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

store = mission.typestore()
participant = DomainParticipant(0)


@functools.cache
def struct(name):
    def annotation(node):
        kind, detail = node
        if kind.name == "NAME":
            return struct(detail)
        if kind.name == "BASE":
            return {"string": str, "bool": bool, "byte": types.uint8}.get(detail[0]) or getattr(types, detail[0])
        return types.array[annotation(detail[0]), detail[1]] if kind.name == "ARRAY" else types.sequence[annotation(detail[0])]

    package, _, short = name.split("/")
    return make_idl_struct(short, f"{package}::msg::dds_::{short}_", {key: annotation(node) for key, node in store.fielddefs[name][1]})


def endpoint(kind, topic, name):
    qos = Qos(Policy.Reliability.Reliable(10**9), Policy.History.KeepLast(1000))
    return kind(participant, Topic(participant, "rt" + topic, struct(name)), qos)


writers = {it: endpoint(DataWriter, mission.topic(it), mission.status_type(it)) for it in mission.NODES}
requests = {it: endpoint(DataReader, mission.topic(it) + "_request", "std_msgs/msg/Empty") for it in mission.NODES}
diagnostics = endpoint(DataReader, "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray")
# The status with which each manager answers a request. One that has none is silent.
answers = {}


def send(skillset):
    writers[skillset].write(mission.build(store, mission.status_type(skillset), answers[skillset], struct, list))


def wait(what, done):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        for skillset, reader in requests.items():
            if reader.take(100) and skillset in answers:
                send(skillset)
        if result := done():
            return result
        time.sleep(0.005)
    sys.exit(f"timed out waiting for {what}")


def report(what, wanted):
    """Waits for a line of the monitor, and prints the first diagnostics that it published after that."""
    line = wait(what, lambda: next(filter(wanted, (lines.get() for _ in range(lines.qsize()))), None))

    def fresh():
        arrays = [array for array in diagnostics.take(1000) if hasattr(array, "header")]
        return next((it for it in arrays if it.header.stamp.sec + it.header.stamp.nanosec / 1e9 >= line["time"]), None)

    statuses = wait("diagnostics", fresh).status
    print(json.dumps({it.name: {"level": it.level, "message": it.message, **{v.key: v.value for v in it.values}} for it in statuses}))


def noted(text):
    return lambda line: text in str(line.get("notices"))


with tempfile.TemporaryDirectory() as prefix:
    # The arm's package is left out: its skills have no inputs, so the monitor needs no definitions for it.
    for name, text in mission.DEFINITIONS.items():
        if not name.startswith("manipulator"):
            path = pathlib.Path(prefix, "share", name + ".msg")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    environment = {**os.environ, "AMENT_PREFIX_PATH": prefix, "ROS_DOMAIN_ID": "0"}
    monitor = subprocess.Popen([*sys.argv[1:], "--ros", *mission.NODES.values()], env=environment, stdout=subprocess.PIPE)
    lines = queue.Queue()
    threading.Thread(target=lambda: [lines.put(json.loads(line)) for line in monitor.stdout], daemon=True).start()
    try:
        report("the monitor", noted("not been heard"))
        first, *later = mission.updates()
        # The first statuses go out only in answer to the monitor's requests.
        answers.update(first)
        report("the first statuses", lambda line: "notices" not in line)
        for statuses in later:
            answers.update(statuses)
            for skillset in statuses:
                send(skillset)
            report("a step", lambda line: line["steps"])
        last = answers.pop("manipulator")
        report("silence", noted("silent"))
        answers["manipulator"] = last
        report("the return", lambda line: "notices" not in line)
        del answers["manipulator"], writers["manipulator"]
        report("the departure", noted("has gone"))
    finally:
        monitor.send_signal(signal.SIGINT)
        monitor.wait(30)
