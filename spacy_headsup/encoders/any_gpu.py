"""Whether a command may use any GPU. The command line imports this, so it loads nothing heavy."""

is_allowed = False


def take_any_gpu() -> None:
    """Let a command use a GPU that torch finds, also where spaCy lacks CuPy."""
    global is_allowed
    is_allowed = True
