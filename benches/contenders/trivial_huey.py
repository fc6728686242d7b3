"""The same task as trivial.py, on huey."""

from huey import SqliteHuey  # type: ignore[import-untyped]

huey = SqliteHuey(filename="huey.sqlite", fsync=True)


@huey.task(name="shout")  # type: ignore[untyped-decorator]
def shout(text: str) -> str:
    return text.upper()


def fill(tasks: int) -> None:
    for number in range(tasks):
        shout(f"task {number}")
