import asyncio
import json
import os

import httpx
import spillgate


async def post(job, client, url, body, headers=None):
    reply = await client.post(url, json=body, headers=headers)
    if reply.status_code == 429:
        raise job.retry(seconds=float(reply.headers["Retry-After"]))
    return reply.raise_for_status().json()


async def ask(job, client, prompt):
    async def call(bill):
        url = os.environ["MODEL_URL"] + "/complete"
        answer = await post(job, client, url, {"prompt": prompt, "max_tokens": 500})
        bill({"cents": answer["cost"]})
        return answer["text"]

    return await job.spend({"cents": 5}, call)


async def handle(job):
    questions = json.loads(job.payload)["questions"]
    async with httpx.AsyncClient(timeout=20) as client:
        answers = await asyncio.gather(*(ask(job, client, q) for q in questions))
        url = os.environ["BLOG_URL"] + "/posts"
        body = {"text": "\n".join(answers)}
        await post(job, client, url, body, {"Idempotency-Key": job.key})
    return "published"


spillgate.serve(handle)
