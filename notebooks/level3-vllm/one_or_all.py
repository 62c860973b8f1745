"""Answer the same prompts one by one, and then as one batch, and time both.

python one_or_all.py prompts.txt timings.json --engine engine.json
"""

import argparse
import json
import time
from pathlib import Path

from batch_files import read_prompts


def compare(prompts, engine_file):
    started = time.perf_counter()
    from vllm import LLM, SamplingParams

    llm = LLM(**json.loads(engine_file.read_bytes()))
    sampling = SamplingParams(temperature=0, max_tokens=24)
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts]

    llm.chat(chats[0], sampling)  # a first call is slow, so neither way pays for it
    timings = {"starting": measure(started, [])}

    started = time.perf_counter()
    outputs = [llm.chat(chat, sampling)[0] for chat in chats]
    timings["one by one"] = measure(started, outputs)

    started = time.perf_counter()
    outputs = llm.chat(chats, sampling)
    timings["one batch"] = measure(started, outputs)
    return timings


def measure(started, outputs):
    return {
        "seconds": time.perf_counter() - started,
        "answers": [output.outputs[0].text for output in outputs],
        "tokens": sum(len(output.outputs[0].token_ids) for output in outputs),
    }


# vLLM starts worker processes that import this file. Without the guard each would load a model.
if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("timings", type=Path)
    parser.add_argument("--engine", type=Path, required=True, help="keywords for LLM(), as JSON")
    options = parser.parse_args()
    prompts = [row["prompt"] for row in read_prompts(options.prompts) if not row["error"]]
    timings = compare(prompts[:16], options.engine)  # one by one, a long file would take hours
    options.timings.write_text(json.dumps(timings, indent=2))
