"""The exceptions that fitting raises."""


class InputError(ValueError):
    """The data or a parameter is invalid."""


class UnavailableError(InputError):
    """A result cannot be computed from the given inputs.

    Parameters
    ----------
    message : str
    missing : {"data", "choice", "model"}, optional
        The input that would make it available, so that a caller can name its own option for it.
    """

    def __init__(self, message: str, missing: str | None = None) -> None:
        super().__init__(message)
        self.missing = missing


class ConvergenceError(RuntimeError):
    """A solver's result does not satisfy the optimality conditions."""
