import json
import os

import requests
import spillgate


def handle(job):
    task = json.loads(job.payload)
    url = os.environ["MAIL_URL"] + "/messages"
    sent = requests.get(url, params={"to": task["to"]}, timeout=10).json()
    if sent["messages"]:
        return "already sent"
    reply = requests.post(url, json=task, timeout=10)
    reply.raise_for_status()
    return "sent"


spillgate.serve(handle)
