"""The same task as trivial.py, on huey."""

from huey import SqliteHuey

huey = SqliteHuey(filename="huey.sqlite", fsync=True)


@huey.task(name="shout")
def shout(text):
    return text.upper()


def fill(tasks):
    for number in range(tasks):
        shout(f"task {number}")
