"""The calls of the overnight job from a bare asyncio loop: no queue, no retries and no budget."""

import asyncio
import sys

import openai


async def main(calls: int, concurrency: int) -> None:
    client = openai.AsyncOpenAI(max_retries=0)
    numbers = iter(range(calls))

    async def ask_in_turn() -> None:
        for number in numbers:
            await client.chat.completions.create(
                model="your-model",
                messages=[{"role": "user", "content": f"task {number}"}],
                max_completion_tokens=300,
            )

    await asyncio.gather(*(ask_in_turn() for _ in range(concurrency)))


asyncio.run(main(int(sys.argv[1]), int(sys.argv[2])))
