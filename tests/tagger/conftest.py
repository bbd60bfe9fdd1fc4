import string

import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """An untrained BERT that knows single characters and a few words."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = string.ascii_lowercase + string.digits + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    pieces += [f"##{character}" for character in characters]
    pieces += ["we", "saw", "the", "again", "today", "soon", "later", "was", "good", "bad"]
    folder = tmp_path_factory.mktemp("encoder")
    BertTokenizer({piece: number for number, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
    )
    BertModel(config).save_pretrained(folder)
    return folder
