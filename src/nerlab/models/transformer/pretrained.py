"""Opening a model from the Hugging Face hub or a folder, without pickles or its code."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download
from safetensors import SafetensorError

from nerlab.decoding.transitions import legal_transitions
from nerlab.errors import InputError
from nerlab.models.transformer.network import TransformerWeights

LONGEST_WINDOW = 256  # pieces; about nine sentences of news
SAFE_FILES = ["*.json", "model*.safetensors", "*.txt", "*.model"]  # the last are SentencePiece's


def local_folder(name: str) -> str:
    """Return the folder with this name, or else that of the hub's model, fetched if need be.

    Given a hub name, `transformers` would ask a third party to convert pickled weights.
    """
    if Path(name).expanduser().is_dir():
        return str(Path(name).expanduser())
    return str(snapshot_download(name, allow_patterns=SAFE_FILES, ignore_patterns="*/*"))


def open_pretrained(name: str, auto_class: Any, layers: int | None = None) -> tuple[Any, Any]:
    """Return the network, without any layers above the first `layers`, and its tokenizer."""
    transformers.logging.set_verbosity_error()  # it would list the pretraining head as unused
    safely = {"trust_remote_code": False, "local_files_only": True}
    try:
        folder = local_folder(name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        config = transformers.AutoConfig.from_pretrained(folder, **safely)
        # Dropout inside attention would double the time of a training step on a CPU.
        config.update({key: 0.0 for key in config.to_dict() if re.search("att.*drop", key)})
        if layers:
            config.num_hidden_layers = min(layers, config.num_hidden_layers)
        network = auto_class.from_pretrained(
            folder, config=config, use_safetensors=True, dtype=torch.float32, **safely
        )
    except (OSError, SafetensorError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"cannot open the pretrained model {name}: {cause}") from None
    if config.is_encoder_decoder or not hasattr(tokenizer, "backend_tokenizer"):
        raise InputError(f"{name} is not an encoder with a tokenizer.json, as BERT and RoBERTa are")
    return network, tokenizer


def state_for(network: Any, tokenizer: Any, tags: list[str]) -> TransformerWeights:
    """Return a state that lacks only the weights."""
    example = tokenizer("a", return_special_tokens_mask=True)
    ids, own = example["input_ids"], np.flatnonzero(np.equal(example["special_tokens_mask"], 0))
    marks = {
        "opening": ids[: own[0]],
        "closing": ids[own[-1] + 1 :],
        "padding": tokenizer.pad_token_id or 0,
        "unknown": tokenizer.unk_token_id or 0,
    }
    places = getattr(network.config, "max_position_embeddings", 0)
    room = places - len(ids) - 2  # RoBERTa leaves two places unused
    return TransformerWeights(
        tags,
        legal_transitions(tags),
        # Keys that begin with `_` hold the base's path, and are no part of the architecture.
        config={k: v for k, v in network.config.to_dict().items() if not k.startswith("_")},
        tokenizer=np.frombuffer(tokenizer.backend_tokenizer.to_str().encode(), np.uint8),
        marks=marks,
        window=min(room, LONGEST_WINDOW) if room > 0 else LONGEST_WINDOW,
        weights={},
    )
