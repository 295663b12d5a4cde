"""Helpers for the lines of a text."""

def lines(text):
    """Returns the lines of a text, or of a result's stdout, without their line ends."""
    if type(text) == "result":
        text = text.stdout
    return [line.removesuffix("\r") for line in text.splitlines()]
