"""The affectd command."""
