"""The peer of the daemon, which bench.daemon starts.

It loads the paper's stack, the same forests and the same network, as their manuals show, and then
only answers turns. It reads no device and records nothing, and sees no turn's context. It imports
nothing of affectd, which would count against it.
"""

import json
import socket
import sys

import joblib
import neurokit2  # noqa: F401
import numpy as np
import onnxruntime
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from tokenizers import Tokenizer

PREFIX = "affectd/v1/test/"


def main(port, forests, folder):
    forests = joblib.load(forests)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # As in affectd.
    network = onnxruntime.InferenceSession(f"{folder}/reader.onnx", options)
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")

    def answer(client, _userdata, message):
        ids = np.array([tokenizer.encode(json.loads(message.payload)["text"]).ids])
        p = network.run(None, {"ids": ids, "roles": np.ones_like(ids)})[0]
        client.publish(PREFIX + "response", json.dumps({"p": p.tolist()}), qos=1)

    client = Client(CallbackAPIVersion.VERSION2)
    client.on_message = answer
    client.connect("127.0.0.1", int(port))
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.subscribe(PREFIX + "request/turn_end", qos=1)
    client.publish(PREFIX + "status", json.dumps({"state": "online"}))
    client.loop_forever()


if __name__ == "__main__":
    main(*sys.argv[1:])
