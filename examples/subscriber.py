"""Print each face and response, and take one turn: python subscriber.py [HOST [PORT]].

Needs only paho-mqtt.
"""

import json
import sys

import paho.mqtt.client as mqtt


def on_connect(client, userdata, flags, reason, properties):
    # + matches any device_id. Name yours if the broker serves several participants.
    client.subscribe([("affectd/v1/+/expression", 0), ("affectd/v1/+/response", 1)])
    client.subscribe("affectd/v1/+/status", 1)


def on_message(client, userdata, message):
    prefix, _, topic = message.topic.rpartition("/")
    body = json.loads(message.payload)
    if topic == "expression":
        print(f"face: {body['id']} at {body['intensity']}", flush=True)
    elif topic == "response":
        print(f"say:  {body['text']}", flush=True)
    elif body["state"] == "online":
        # A real client sends these when the person starts and stops speaking.
        client.publish(f"{prefix}/request/turn_start", "{}", qos=1)
        client.publish(f"{prefix}/request/turn_end", json.dumps({"text": "Hello"}), qos=1)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect, client.on_message = on_connect, on_message
client.connect(
    sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1",
    int(sys.argv[2]) if len(sys.argv) > 2 else 1883,
)
client.loop_forever()
