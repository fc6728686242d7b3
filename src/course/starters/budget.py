import asyncio
import json
import os

import httpx
import spillgate


async def ask(client, prompt, job):
    async def call(bill):
        reply = await client.post(
            os.environ["MODEL_URL"] + "/complete",
            json={"prompt": prompt},
        )
        answer = reply.raise_for_status().json()
        bill({"cents": answer["cost"]})
        return answer["text"]

    return await job.spend({"cents": 5}, call)


async def handle(job):
    questions = json.loads(job.payload)["questions"]
    async with httpx.AsyncClient(timeout=20) as client:
        return await asyncio.gather(*(ask(client, q, job) for q in questions))


spillgate.serve(handle)
