"""A Spillgate handler that does next to nothing."""

import spillgate


def handle(job: spillgate.Job) -> str:
    return job.payload.upper()


spillgate.serve(handle)
