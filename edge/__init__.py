"""Samples in; estimates, faces and responses out."""
