"""The same handler as trivial.py, under asyncio."""

import spillgate


async def handle(job: spillgate.AsyncJob) -> str:
    return job.payload.upper()


spillgate.serve(handle)
