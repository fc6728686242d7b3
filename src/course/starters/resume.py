import json
import os

import requests
import spillgate


def post(url, body, headers=None):
    reply = requests.post(url, json=body, headers=headers, timeout=20)
    reply.raise_for_status()
    return reply.json()


def handle(job):
    prompt = "Write a post about " + json.loads(job.payload)["topic"]
    url = os.environ["MODEL_URL"] + "/complete"
    draft = post(url, {"prompt": prompt})
    post(
        os.environ["BLOG_URL"] + "/posts",
        {"text": draft["text"]},
        {"Idempotency-Key": job.key},
    )
    return "published"


spillgate.serve(handle)
