"""The bundles that ship with affectd, installed as the package affectd_models."""
