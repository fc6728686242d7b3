import json
import os

import requests
import spillgate


def handle(job):
    task = json.loads(job.payload)
    reply = requests.post(
        os.environ["PAYMENTS_URL"] + "/charges",
        json={"order": task["order"], "amount": task["amount"]},
        headers={"Idempotency-Key": job.key},
        timeout=10,
    )
    reply.raise_for_status()
    return "charged"


spillgate.serve(handle)
