"""A right answer to the level `charge_once`, with urllib."""

import os
from urllib.request import Request, urlopen

import spillgate


def handle(job: spillgate.Job) -> str:
    url = os.environ["PAYMENTS_URL"] + "/charges"
    urlopen(Request(url, job.payload.encode(), {"Idempotency-Key": job.key}), timeout=10).close()
    return "charged"


spillgate.serve(handle)
