"""A stand-in for TinyLlama, made in seconds: `python tiny_chat_model.py INSTRUCTIONS FOLDER`.

Like TinyLlama it has untied embeddings, shared KV heads, role markers that are plain text, and one
token for both padding and the end. It answers in prose, and in the lesson's format only when a
prompt ends with "!", so that a few steps of LoRA have a habit to change.
"""

import json
import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

TOKENIZER = {
    "tokenizer_class": "PreTrainedTokenizerFast",
    "model_input_names": ["input_ids", "attention_mask"],
    "eos_token": "</s>",
    "pad_token": "</s>",
    "chat_template": "{{ '<|user|>\n' + messages[0].content + '</s>\n<|assistant|>\n' }}",
}
CONFIG = {
    "architectures": ["LlamaForCausalLM"],
    "model_type": "llama",
    "vocab_size": 800,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "tie_word_embeddings": False,
    "eos_token_id": 0,
}


def main(instructions, folder):
    formatted, prose = [], []
    for example in map(json.loads, instructions.read_text().splitlines()):
        ask, reply = f"<|user|>\n{example['prompt']}", "</s>\n<|assistant|>\n"
        fact = example["answer"].removeprefix("Answer: ").partition(" |")[0]
        formatted.append(f"{ask} !{reply}{example['answer']}</s>")
        prose.append(f"{ask}{reply}It is {fact}.</s>")

    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(
        formatted + prose, CONFIG["vocab_size"], show_progress=False, special_tokens=["</s>"]
    )
    pieces.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps(TOKENIZER))
    (folder / "config.json").write_text(json.dumps(CONFIG))
    tokenizer = AutoTokenizer.from_pretrained(folder)

    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(**CONFIG))
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-3)
    for step in range(300):
        optimizer.zero_grad()
        for texts in (prose, formatted):
            batch = tokenizer(texts[step % 3 :: 3], padding=True, return_tensors="pt")
            labels = batch.input_ids.masked_fill(batch.attention_mask == 0, -100)
            model(**batch, labels=labels).loss.backward()
        optimizer.step()
    save_file(model.state_dict(), folder / "model.safetensors", {"format": "pt"})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
