"""Writing for a person at a terminal."""


def printable(text: str) -> str:
    """Text from a file or a broker must not steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)
