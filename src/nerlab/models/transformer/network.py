"""A pretrained encoder with one linear layer on top, and the hardware that it runs on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers.initialization import no_init_weights

from nerlab.corpus.types import Array
from nerlab.decoding.decoding import Chain

DEVICE = "cuda" if torch.cuda.is_available() else "mps" if torch.mps.is_available() else "cpu"


def has_bfloat16() -> bool:
    """Tell whether the hardware has bfloat16; emulated, it is slower than 32 bits."""
    if DEVICE == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    abilities = torch.cpu.get_capabilities()
    return DEVICE == "cpu" and any(map(abilities.get, ("avx512_bf16", "amx_bf16")))


def fast_arithmetic() -> Any:
    """Return a context in which PyTorch uses bfloat16, if the hardware has it."""
    return torch.autocast(DEVICE, torch.bfloat16, enabled=has_bfloat16())


class Network(torch.nn.Module):  # type: ignore[misc]
    """A pretrained encoder with one linear layer on top."""

    def __init__(self, encoder: Any, tags: int) -> None:
        super().__init__()
        self.encoder, self.head = encoder, torch.nn.Linear(encoder.config.hidden_size, tags)
        self.to(DEVICE)

    def forward(self, ids: Array, real: Array, answered: Array) -> Any:
        """Return log probabilities of shape (answered pieces, tags)."""
        pieces, mask, wanted = (torch.from_numpy(a).to(DEVICE) for a in (ids, real, answered))
        states = self.encoder(input_ids=pieces, attention_mask=mask).last_hidden_state[wanted]
        with torch.autocast(DEVICE, enabled=False):
            return self.head(states.float()).log_softmax(-1)

    def weights(self) -> dict[str, Array]:
        """Return the weights in 16 bits, which halves the file."""
        return {name: w.cpu().half().numpy() for name, w in self.state_dict().items()}


@dataclass
class TransformerWeights(Chain):
    """All that is needed to run the network again, with no download and no foreign code."""

    config: dict[str, Any]
    tokenizer: Array  # the bytes of its JSON
    marks: dict[str, Any]  # the ids of the "opening", "closing", "padding" and "unknown" pieces
    window: int  # in pieces
    weights: dict[str, Array]

    @cached_property
    def splitter(self) -> Any:
        """Return the tokenizer that cuts words into pieces."""
        tokenizer = Tokenizer.from_str(self.tokenizer.tobytes().decode())
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # `[SEP]` in a user's text is only text
        return tokenizer

    def blank(self, auto_class: Any) -> Any:
        """Build the pretrained architecture, with no weights yet."""
        settings = {k: v for k, v in self.config.items() if "implementation" not in k}
        config = transformers.AutoConfig.for_model(**settings)
        with no_init_weights():  # drawing them at random would take longer than loading ours
            return auto_class.from_config(config, trust_remote_code=False)

    def with_weights(self, network: Any) -> Any:
        """Put these weights into a network, and return it."""
        try:
            network.load_state_dict({n: torch.from_numpy(w) for n, w in self.weights.items()})
        except RuntimeError:
            raise ValueError("the weights do not fit the network") from None
        return network.eval()

    @cached_property
    def network(self) -> Any:
        """Return the network with these weights, ready to tag."""
        network = self.with_weights(Network(self.blank(transformers.AutoModel), len(self.tags)))
        if has_bfloat16():
            network.encoder.bfloat16()
        return network
