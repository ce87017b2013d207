"""What the emulators share: ptys, playback and the simulated participant."""
