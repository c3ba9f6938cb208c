"""The exceptions that users are meant to read."""


class FlocklensError(Exception):
    """A problem that the user can mend. Its message names the cause and the mend."""


class Stopped(FlocklensError):
    """The database does not answer."""


class TooLittleData(FlocklensError):
    """There are too few accounts, ties or labels to make a result from."""


def unknown_task(task: str, known: list[str]) -> FlocklensError:
    there = f"There are labels for: {', '.join(known)}." if known else "No task has labels yet."
    return TooLittleData(f"There is no task {task!r}. {there} Add some with `ingest labels FILE --task NAME`.")
