"""What the NxD Inference plugin asks of its flags.

Source, unless another is given: libraries/nxd-inference/developer_guides/vllm-user-guide-v1.rst.
"""

from collections.abc import Iterator
from pathlib import Path

from neuron_path.facts.models import Model
from neuron_path.serving import options
from neuron_path.serving.options import Engine


def problems(engine: Engine) -> Iterator[str]:
    yield from _dialect(engine)
    yield from _blocks(engine)
    if engine.get("enable_chunked_prefill"):  # the guide's "Known Issues", 1
        yield "The NxD Inference plugin has no chunked prefill. Remove --enable-chunked-prefill."


def hub_problems(engine: Engine, model: Model) -> Iterator[str]:
    """The guide's "Known Issues", 3. The bug is in sharding on load, which is the default."""
    source = str(engine.get("model") or "")
    presharded = options.section(engine, "override_neuron_config").get("save_sharded_checkpoint")
    if source and model.tied_embeddings and not presharded and not Path(source).exists():
        yield (
            "NxD Inference cannot load a model with tied embeddings by its name on the Hub. "
            f"Run `hf download {source} --local-dir model`, and serve that folder."
        )


def _dialect(engine: Engine) -> Iterator[str]:
    # The guide's own shell samples have hyphens, but the loader in vllm-project/vllm-neuron reads
    # only the name with underscores.
    for key in ("override-neuron-config", "neuron_config"):
        if options.section(engine, key):
            yield (
                f"The NxD Inference plugin would silently ignore `{key}` in --additional-config. "
                "It reads `override_neuron_config`, with underscores."
            )


def _blocks(engine: Engine) -> Iterator[str]:
    """The guide's "Known Issues", 2: the scheduler must count the blocks that were compiled in."""
    blocks, sequences, context, size = (
        options.count(engine, name)
        for name in ("num_gpu_blocks_override", "max_num_seqs", "max_model_len", "block_size")
    )
    if not options.prefix_caching(engine):
        if not blocks or (sequences and blocks != sequences):
            yield (
                "Without prefix caching, the NxD Inference plugin keeps one block for each "
                f"sequence. Set --num-gpu-blocks-override to {sequences or 'the same number'}, "
                "to equal --max-num-seqs."
            )
    elif sequences and context and size:
        each = -(-context // size)
        if (blocks or 0) < sequences * each:
            yield (
                f"With prefix caching, each of {sequences} sequences needs {each} blocks of {size} "
                f"tokens. Set --num-gpu-blocks-override to {sequences * each} or more."
            )
    elif not blocks:
        yield (
            "The NxD Inference plugin needs --num-gpu-blocks-override. The simplest way is to give "
            "--no-enable-prefix-caching, and the same number as --max-num-seqs."
        )
    compiled = options.section(engine, "override_neuron_config").get("pa_num_blocks")
    if blocks and compiled not in (None, blocks):
        yield f"Set `pa_num_blocks` to {blocks}, to equal --num-gpu-blocks-override."
