"""A web service that queues work, and answers 429 when the queue is full.

spillgate init jobs.sqlite
uvicorn --app-dir examples fastapi_app:app
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import spillgate
from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

queue = spillgate.Queue("jobs.sqlite")


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    async with queue:
        yield


app = FastAPI(lifespan=lifespan)


class Work(BaseModel):
    text: str


@app.put("/tasks/{id}", status_code=202)
async def submit(id: str, work: Work) -> dict[str, str]:
    """The client picks the id, so it can safely repeat a request whose answer was lost."""
    try:
        return {"status": await queue.admit_async(id=id, tenant="web", payload=work.text)}
    except spillgate.QueueFull:
        raise HTTPException(429, "The queue is full.", {"Retry-After": "5"}) from None
    except spillgate.Conflict:
        raise HTTPException(409, "This id names other work.") from None
    except spillgate.Oversize:
        raise HTTPException(413, "The text is too long.") from None
    except spillgate.InvalidInput as error:
        raise HTTPException(422, str(error)) from None


@app.get("/tasks/{id}")
async def read(id: str) -> dict[str, str | None]:
    try:
        task = await queue.inspect_async(id)
    except (spillgate.NotFound, spillgate.InvalidInput):
        raise HTTPException(404, "No task has this id.") from None
    return {"state": task.state, "result": task.result}
