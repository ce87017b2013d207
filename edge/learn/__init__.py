"""Training forests and writing them as bundles."""
