"""Answer a file of prompts with vLLM, with no server: one prompt a line in, one JSON a line out.

python batch.py prompts.txt results.jsonl --engine engine.json
"""

import argparse
import json
import sys
from pathlib import Path


def read_prompts(path):
    """Each line that is not blank, by its line number."""
    lines = path.read_text(encoding="utf-8-sig").split("\n")
    return {number: line.strip() for number, line in enumerate(lines, 1) if line.strip()}


def answer(prompts, engine, max_tokens):
    """Load the model, and answer all the prompts in one call."""
    from vllm import LLM, SamplingParams

    # Change the engine's settings in its file and not here: they name the compile cache.
    llm = LLM(**engine)
    sampling = SamplingParams(temperature=0, max_tokens=max_tokens)
    chats = [[{"role": "user", "content": prompt}] for prompt in prompts.values()]

    for (number, prompt), output in zip(prompts.items(), llm.chat(chats, sampling), strict=True):
        completion = output.outputs[0]
        yield {
            "id": number,
            "prompt": prompt,
            "answer": completion.text,
            "tokens": len(completion.token_ids),
            "finish_reason": completion.finish_reason,
        }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompts", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--engine", type=Path, required=True, help="keywords for LLM(), as JSON")
    parser.add_argument("--max-tokens", type=int, default=48)
    arguments = parser.parse_args()

    # Check the files first: loading the model can take minutes.
    try:
        prompts = read_prompts(arguments.prompts)
        engine = json.loads(arguments.engine.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        sys.exit("error: save the prompts and the engine settings as UTF-8 text")
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
    if not prompts:
        sys.exit(f"error: {arguments.prompts} has no prompts")
    if arguments.results.resolve() == arguments.prompts.resolve():
        sys.exit("error: the results would overwrite the prompts")

    rows = list(answer(prompts, engine, arguments.max_tokens))
    arguments.results.parent.mkdir(parents=True, exist_ok=True)
    arguments.results.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


# vLLM starts worker processes that import this file. Without the guard each would load a model.
if __name__ == "__main__":
    main()
