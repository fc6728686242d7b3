import json
import os

import requests
import spillgate


def ask(prompt, job):
    reply = requests.post(
        os.environ["MODEL_URL"] + "/complete",
        json={"prompt": prompt},
        timeout=job.seconds_left() / 2,
    )
    reply.raise_for_status()
    return reply.json()["text"]


def handle(job):
    [prompt] = json.loads(job.payload)["questions"]
    for tries in (1, 2, 3, 4):
        try:
            return ask(prompt, job)
        except requests.RequestException:
            if tries == 4:
                raise
            job.sleep(1)


spillgate.serve(handle)
