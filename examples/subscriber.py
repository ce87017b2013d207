"""Print each face and response: python subscriber.py DEVICE_ID [HOST [PORT]].

Each line that you type is a turn of the person's. Needs only paho-mqtt.
"""

import json
import sys
import threading

import paho.mqtt.client as mqtt

PREFIX = f"affectd/v1/{sys.argv[1] if len(sys.argv) > 1 else 'demo'}/"
HOST = sys.argv[2] if len(sys.argv) > 2 else "127.0.0.1"
PORT = int(sys.argv[3]) if len(sys.argv) > 3 else 1883


def on_connect(client, userdata, flags, reason, properties):
    client.subscribe([(PREFIX + "expression", 0), (PREFIX + "response", 1)])


def on_message(client, userdata, message):
    body = json.loads(message.payload)
    if message.topic == PREFIX + "expression":
        print(f"face: {body['id']} at {body['intensity']}", flush=True)
    else:
        print(f"say:  {body['text']}", flush=True)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect, client.on_message = on_connect, on_message
try:
    client.connect(HOST, PORT)
except OSError as error:
    sys.exit(f"No broker answers at {HOST}:{PORT} ({error}). Start affectd demo or affectd run.")
client.loop_start()
for line in sys.stdin:
    # A real client sends these when the person starts and stops speaking.
    client.publish(PREFIX + "request/turn_start", "{}", qos=1)
    client.publish(PREFIX + "request/turn_end", json.dumps({"text": line.strip()}), qos=1)
threading.Event().wait()  # With no more to say, go on listening.
