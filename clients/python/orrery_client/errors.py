class OrreryError(Exception):
    """`code` is the server's code for an error or a refusal, or `disconnected`, `bad_message` or `closed`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"
