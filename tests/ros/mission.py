"""The message definitions of Spot's and the arm's managers, and their statuses for the states on standard input."""

import json
import sys

NODES = {"spot": "body", "manipulator": "arm"}
PHASES = ["ready", "running", "interrupting"]
STATES = [json.loads(line) for line in sys.stdin]

# Odd sizes before wide fields, so that a mistake in alignment shifts every later skill.
GOAL = {
    "urgent": True,
    "pose": {"frame": "map", "position": {"x": 12.25, "y": -2.5}, "covariance": [0.5, 0.0, 0.25]},
    "floor": -1,
    "via": [{"label": "gate", "speed": 0.5}, {"label": "gué", "speed": 0.25}],
    "stamp": {"sec": 7, "nanosec": 9},
}

DEFINITIONS = {
    "mission_msgs/msg/Point": "float64 x  # in metres\nfloat64 y\n",
    "mission_msgs/msg/Pose": 'string<=16 frame "map"\nPoint position\nfloat64[3] covariance\n',
    "mission_msgs/msg/Stop": "string label\nfloat32 speed\n",
    "mission_msgs/msg/Waypoint": "bool urgent\nPose pose\nint16 floor\nStop[<=8] via\nbuiltin_interfaces/Time stamp\n",
    "spot_skillset_interfaces/msg/GoToWaypointInput": "mission_msgs/Waypoint goal\n",
}


def part(state, kind, skillset):
    return {name.split(".")[1]: value for name, value in state[kind].items() if name.startswith(skillset + ".")}


def status_type(skillset):
    return f"{skillset}_skillset_interfaces/msg/SkillsetStatus"


def topic(skillset):
    return f"/{NODES[skillset]}/{skillset}_skillset/status"


for skillset in NODES:
    package, fields = f"{skillset}_skillset_interfaces/msg/", ""
    for skill in part(STATES[0], "skills", skillset):
        name = skill.title().replace("_", "")
        text = "uint8 READY=0\nuint8 RUNNING = 1\nuint8 INTERRUPTING=2\nstring name\nstring id\nuint8 state\n"
        has_input = f"{package}{name}Input" in DEFINITIONS
        DEFINITIONS[f"{package}{name}Status"] = text + (f"{name}Input input\n" if has_input else "")
        fields += f"{name}Status skill_{skill}\n"
    DEFINITIONS[package + "ResourceState"] = "string name\nstring state\n"
    DEFINITIONS[status_type(skillset)] = f"builtin_interfaces/Time stamp\nResourceState[] resources\n{fields}string info\n"


def status(state, skillset):
    resources = [{"name": name, "state": value} for name, value in part(state, "resources", skillset).items()]
    skills = {
        f"skill_{name}": {"name": name, "id": "a1", "state": PHASES.index(phase), "input": {"goal": GOAL}}
        for name, phase in part(state, "skills", skillset).items()
    }
    return {"stamp": {"sec": 0, "nanosec": 0}, "resources": resources, **skills, "info": ""}


def updates():
    """For each state, the statuses that differ from those of the state before."""
    for before, state in zip([None] + STATES, STATES):
        yield {it: status(state, it) for it in NODES if not before or status(state, it) != status(before, it)}


def typestore():
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    for name, text in DEFINITIONS.items():
        store.register(get_types_from_msg(text, name))
    return store


def build(store, name, value, make, array):
    """The message of a type with these values. `make` gives a type's class, and `array` a list of numbers."""

    def field(node, value):
        kind, detail = node
        if kind.name == "NAME":
            return build(store, detail, value, make, array)
        if kind.name == "BASE":
            return value
        return [field(detail[0], item) for item in value] if detail[0][0].name == "NAME" else array(value)

    return make(name)(**{key: field(node, value[key]) for key, node in store.fielddefs[name][1]})
