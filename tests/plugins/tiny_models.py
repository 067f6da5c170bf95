"""Tiny random models of each family's real class, saved and loaded as users' models are."""

from functools import cache

import pytest

SPECIAL = [
    "<|im_start|>",
    "<|im_end|>",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]
SPECIAL += ["<fake_token_around_image>", "<global-img>", "<image>", "<end_of_utterance>"]
CORPUS = [
    'System: Reply {"answer": true} or {"answer": false, "bbox": [[x0,y0,x1,y1]]}, with a box on each error',
    "User: Is this statement true? The square is red. The square is blue.\nAssistant: Yes No",
    '{"answer": false, "bbox": [[1,2]]}',
]


def tiny_tokenizer():
    import transformers
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

    backend = Tokenizer(models.BPE())
    bytes_ = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Digits(individual_digits=True), bytes_])
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=SPECIAL, initial_alphabet=bytes_.alphabet(), show_progress=False
    )
    backend.train_from_iterator(CORPUS, trainer)
    backend.add_tokens(["<think>", "</think>"])
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend)


def tiny_config(family, tokenizer):
    import transformers

    token = tokenizer.convert_tokens_to_ids
    text = {"vocab_size": len(tokenizer), "hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 3}
    text |= {"num_attention_heads": 4, "num_key_value_heads": 2, "max_position_embeddings": 512}
    text |= {"pad_token_id": 0, "bos_token_id": 0, "eos_token_id": 1}
    if family == "smolvlm":
        vision = {
            "hidden_size": 32,
            "intermediate_size": 32,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
        }
        vision |= {"image_size": 64, "patch_size": 16}
        return transformers.Idefics3Config(
            text_config=text | {"model_type": "llama"},
            vision_config=vision,
            image_token_id=token("<image>"),
            pad_token_id=0,
        )
    text["rope_parameters"] = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    vision = {"depth": 2, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 64}
    marks = {"image_token_id": token("<|image_pad|>"), "video_token_id": token("<|video_pad|>")}
    marks |= {
        "vision_start_token_id": token("<|vision_start|>"),
        "vision_end_token_id": token("<|vision_end|>"),
    }
    if family == "qwen3":
        vision |= {"deepstack_visual_indexes": [0, 1], "num_position_embeddings": 16}
        return transformers.Qwen3VLConfig(text_config=text | {"head_dim": 16}, vision_config=vision, **marks)
    vision["fullatt_block_indexes"] = [1]
    return transformers.Qwen2_5_VLConfig(text_config=text, vision_config=vision, **marks)


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    import torch
    import transformers

    from sightcheck.core.sections.policy import ModelParams

    @cache
    def make(family="smolvlm", dtype="float32", seed=0, tied=False):
        folder, tokenizer = tmp_path_factory.mktemp(family), tiny_tokenizer()
        torch.manual_seed(seed)
        config = tiny_config(family, tokenizer)
        if tied:
            config.tie_word_embeddings = config.text_config.tie_word_embeddings = True
        model = transformers.AutoModelForImageTextToText.from_config(config)
        # At the usual tiny scale attention is uniform, and a wrong position or mask would not show.
        for name, weight in model.named_parameters():
            if weight.dim() > 1:
                torch.nn.init.normal_(weight, std=1 if "embed_tokens" in name else weight[0].numel() ** -0.5)
            else:
                weight.data += 0.1 * torch.randn_like(weight)
        model.lm_head.weight.data *= 0.2 if tied else 2
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return ModelParams(name=str(folder), dtype=dtype, device="cpu")

    return make


@pytest.fixture
def force_dtype(monkeypatch):
    """Loaded models are remembered with their type, which must reach neither this test nor the next."""
    from sightcheck.models.backbone import release_backbones

    def force(dtype):
        release_backbones()
        monkeypatch.setattr("sightcheck.models.backbone._dtype", lambda *_: dtype)

    yield force
    release_backbones()
