"""The `vllm` module on a fake DLAMI."""

from types import SimpleNamespace

import fake_chip

SamplingParams = SimpleNamespace


class LLM:
    def __init__(self, **engine):
        fake_chip.note("LLM", engine=engine)
        fake_chip.take_cores()

    def chat(self, chats, sampling):
        answer = SimpleNamespace(text="The double's answer", token_ids=[1, 2], finish_reason="stop")
        return [SimpleNamespace(outputs=[answer]) for _ in chats]
