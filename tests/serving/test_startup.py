from neuron_path.serving.startup import Startup

# The fixed words of vLLM 0.29's lines, in the order of a start on the CPU.
LINES = {
    "Importing vLLM": "INFO [importing.py:98] Triton not installed",
    "Reading the model's configuration": "INFO non-default args: {'max_model_len': 512}",
    "Starting the engine": "INFO Using max model len 512",
    "Loading the weights": "INFO Starting to load model /models/m...",
    "Warming up": "INFO GPU KV cache size: 23,296 tokens",
    "Getting ready for requests": "INFO init engine (profile, create kv cache, warmup) took 1 s",
    "Opening the port": "INFO Starting vLLM server on http://127.0.0.1:1",
}


def test_phases_follow_lines_that_arrive_in_pieces(tmp_path):
    log = tmp_path / "log"
    with log.open("w", buffering=1) as file:
        startup = Startup(log, "cpu")
        for phase, line in LINES.items():
            assert startup.loaded == (phase == "Opening the port")
            for piece in (line[:14], line[14:] + "\n"):
                print(piece, end="", file=file, flush=True)
                startup.read()
            assert startup.phase == phase
    assert not startup.engine_failed


def test_the_native_plugin_compiles_in_its_warm_up(tmp_path):
    (tmp_path / "log").write_text(LINES["Warming up"] + "\n")
    startup = Startup(tmp_path / "log", "native")
    startup.read()
    assert startup.phase == "Compiling and warming up"
