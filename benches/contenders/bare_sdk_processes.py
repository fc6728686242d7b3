"""The calls of the overnight job from several plain processes, with no queue."""

import os
import sys

import openai

calls, processes = map(int, sys.argv[1:])
for _ in range(processes):
    if os.fork() == 0:
        client = openai.OpenAI(max_retries=0)
        for number in range(calls // processes):
            client.chat.completions.create(
                model="your-model",
                messages=[{"role": "user", "content": f"task {number}"}],
                max_completion_tokens=300,
            )
        os._exit(0)
for _ in range(processes):
    assert os.wait()[1] == 0
