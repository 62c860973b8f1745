"""Download a model's weights, configuration and tokenizer: `python -m ... HUB_ID FOLDER`."""

import sys
from pathlib import Path

from huggingface_hub import snapshot_download


def main(hub_id: str, folder: str) -> None:
    wanted = ["*.safetensors", "*.json", "*.model", "*.txt", "*.jinja"]
    snapshot_download(hub_id, local_dir=folder, allow_patterns=wanted, ignore_patterns="*/*")
    # With no network, the library returns a folder that already exists as if it were complete.
    if not any(Path(folder).glob("*.safetensors")):
        sys.exit(f"ConnectError: no weights of {hub_id} arrived.")


if __name__ == "__main__":
    main(*sys.argv[1:])
