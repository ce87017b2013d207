"""Errors that are shown to the user as they stand. Each names its cause and its fix."""


class AffectdError(Exception):
    """Something failed while running."""

    exit_status = 1


class InputError(AffectdError):
    """A config, file or argument cannot be used."""

    exit_status = 2
