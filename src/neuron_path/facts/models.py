"""The shape of a decoder-only language model, and the shapes of some well-known ones."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Model:
    """The numbers that decide a model's size. `context` is its longest sequence, in tokens."""

    name: str
    architecture: str
    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_dim: int
    vocabulary: int
    context: int
    tied_embeddings: bool = False
    qkv_bias: bool = False
    output_bias: bool = False
    mlp_bias: bool = False
    qk_norm: bool = False
    experts: int = 0
    # Sizes that the model's config.json left out, for which its architecture's defaults stand in.
    defaulted: tuple[str, ...] = ()

    @property
    def parameters(self) -> int:
        """As transformers counts them: a table that input and output share counts once."""
        return self.parameters_per_core(1)

    def kv_heads_per_core(self, degree: int) -> int:
        """A KV head is never cut, so it is copied where there are too few to go round.

        Source: "Grouped-query attention support" in the `nxdi-features` page.
        """
        if self.kv_heads % degree == 0:
            return self.kv_heads // degree
        if degree % self.kv_heads == 0:
            return 1
        # NxD Inference then gives every attention head a KV head of its own.
        return _share(self.heads, degree)

    def parameters_per_core(self, degree: int) -> int:
        """What one core holds under tensor parallelism, as the `tensor-parallel` page lays it out.

        Matrices are cut. Norms, routers and the biases that follow an all-reduce are copied.
        """
        queries = _share(self.heads, degree) * self.head_dim
        keys = self.kv_heads_per_core(degree) * self.head_dim
        attention = 2 * self.hidden * (queries + keys)
        attention += queries + 2 * keys if self.qkv_bias else 0
        attention += self.hidden if self.output_bias else 0
        attention += 2 * self.head_dim if self.qk_norm else 0

        width = _share(self.intermediate, degree)
        mlp = 3 * self.hidden * width + (2 * width + self.hidden if self.mlp_bias else 0)
        if self.experts:
            mlp = self.experts * (mlp + self.hidden)  # with each expert's row of the router

        norms = (2 * self.layers + 1) * self.hidden
        table = _share(self.vocabulary, degree) * self.hidden
        return self.layers * (attention + mlp) + norms + table * (1 if self.tied_embeddings else 2)


def _share(count: int, degree: int) -> int:
    """Rounded up, since uneven shares are padded to the largest."""
    return -(-count // degree)


# Each shape is that of the config.json in the Hugging Face repository named above it.
# fmt: off
MODELS = {
    model.name: model
    for model in (
        # TinyLlama/TinyLlama-1.1B-Chat-v1.0
        Model(name="TinyLlama 1.1B", architecture="llama", layers=22, hidden=2048,
              intermediate=5632, heads=32, kv_heads=4, head_dim=64, vocabulary=32000, context=2048),
        # Qwen/Qwen2.5-7B-Instruct
        Model(name="Qwen2.5 7B", architecture="qwen2", layers=28, hidden=3584,
              intermediate=18944, heads=28, kv_heads=4, head_dim=128, vocabulary=152064,
              context=32768, qkv_bias=True),
        # meta-llama/Llama-3.1-8B
        Model(name="Llama 3.1 8B", architecture="llama", layers=32, hidden=4096,
              intermediate=14336, heads=32, kv_heads=8, head_dim=128, vocabulary=128256,
              context=131072),
        # Qwen/Qwen3-32B
        Model(name="Qwen3 32B", architecture="qwen3", layers=64, hidden=5120,
              intermediate=25600, heads=64, kv_heads=8, head_dim=128, vocabulary=151936,
              context=40960, qk_norm=True),
        # mistralai/Mixtral-8x7B-v0.1
        Model(name="Mixtral 8x7B", architecture="mixtral", layers=32, hidden=4096,
              intermediate=14336, heads=32, kv_heads=8, head_dim=128, vocabulary=32000,
              context=32768, experts=8),
        # meta-llama/Llama-3.1-70B
        Model(name="Llama 3.1 70B", architecture="llama", layers=80, hidden=8192,
              intermediate=28672, heads=64, kv_heads=8, head_dim=128, vocabulary=128256,
              context=131072),
        # meta-llama/Llama-3.1-405B
        Model(name="Llama 3.1 405B", architecture="llama", layers=126, hidden=16384,
              intermediate=53248, heads=128, kv_heads=8, head_dim=128, vocabulary=128256,
              context=131072),
    )
}
# fmt: on
