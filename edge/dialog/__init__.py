"""From arousal and valence to a face and a response."""
