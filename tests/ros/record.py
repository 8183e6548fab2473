"""Records the states on standard input as a bag, one a second: record.py FOLDER plain|zstd|big-endian"""

import sys

import mission
import numpy
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

folder, option = sys.argv[1:]
store = mission.typestore()
writer = Writer(folder, version=9, storage_plugin=StoragePlugin.MCAP)
if option == "zstd":
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
with writer:
    channels = {it: writer.add_connection(mission.topic(it), mission.status_type(it), typestore=store) for it in mission.NODES}
    chatter = writer.add_connection("/chatter", "std_msgs/msg/String", typestore=store)
    for second, statuses in enumerate(mission.updates(), 1_800_000_000):
        writer.write(chatter, second * 10**9, store.serialize_cdr(store.types[chatter.msgtype]("hello"), chatter.msgtype))
        for skillset, status in statuses.items():
            name = mission.status_type(skillset)
            message = mission.build(store, name, status, store.types.get, numpy.array)
            writer.write(channels[skillset], second * 10**9, store.serialize_cdr(message, name, little_endian=option != "big-endian"))
