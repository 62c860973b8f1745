"""The numbers that the two vLLM plugins for Neuron are built around."""

# Source of these three: vllm-neuron/docs/guides/reference-configuration.md.
NATIVE_BLOCK_TOKENS = 32
SEGMENT_SIZES = (512, 1024, 2048, 4096, 8192)
SMALLEST_PREFILL_BUCKET = 128
