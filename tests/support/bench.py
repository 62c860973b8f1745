"""A fake DLAMI whose `vllm` command can also benchmark."""

from tests.support.dlami import DOUBLES


def boot_with_bench(dlami, instance, sdk):
    """Returns the serving environment and the model's folder."""
    env = dlami.boot(instance, sdk).serving.environment
    (env.bin / "vllm").rename(env.bin / "vllm-serve")
    dlami.tool("vllm", (DOUBLES / "bench_command.py").read_text(), env.python, env.bin)
    return env, dlami.give_model()
