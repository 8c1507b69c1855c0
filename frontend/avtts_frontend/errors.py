"""The front end's one error."""


class TextError(ValueError):
    """Text that cannot be read aloud. The message names the place and the remedy."""

    def __init__(self, message: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.span = span
        """The characters of the input that are at fault, where some are."""
