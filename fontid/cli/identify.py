def identify() -> None:
    pass
