"""The contract on MQTT: messages, requests, error codes and the client."""
