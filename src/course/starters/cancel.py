import json
import os

import httpx
import spillgate


async def ask(client, prompt):
    url = os.environ["MODEL_URL"] + "/complete"
    for tries in (1, 2, 3):
        try:
            reply = await client.post(url, json={"prompt": prompt})
            return reply.raise_for_status().json()["text"]
        except BaseException:
            if tries == 3:
                raise


async def handle(job):
    questions = json.loads(job.payload)["questions"]
    async with httpx.AsyncClient(timeout=5) as client:
        return [await ask(client, prompt) for prompt in questions]


spillgate.serve(handle)
