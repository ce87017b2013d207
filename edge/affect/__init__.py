"""From features to arousal and valence: baseline, forests and fusion."""
