import string
from functools import cache

import pytest

WORDS = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "num_hidden_layers": 1}


def clip():
    import transformers

    pieces = [letter + end for letter in string.ascii_lowercase + "." for end in ("", "</w>")]
    vocabulary = {piece: index for index, piece in enumerate(["<|startoftext|>", "<|endoftext|>", *pieces])}
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[], model_max_length=32)
    config = transformers.CLIPTextConfig(vocab_size=len(vocabulary), bos_token_id=0, eos_token_id=1, **WORDS)
    return {"tokenizer": tokenizer, "text_encoder": transformers.CLIPTextModel(config)}


def autoencoder(**options):
    """It shrinks by 8, as real ones do. Its samples have no spread, so a picture has one encoding."""
    import diffusers

    vae = diffusers.AutoencoderKL(
        down_block_types=["DownEncoderBlock2D"] * 4,
        up_block_types=["UpDecoderBlock2D"] * 4,
        block_out_channels=[4] * 4,
        norm_num_groups=1,
        mid_block_add_attention=False,
        **options,
    )
    vae.quant_conv.bias.data[4:] = -30
    return vae


def stable_diffusion(kind, channels, **parts):
    import diffusers

    unet = diffusers.UNet2DConditionModel(
        sample_size=16,
        in_channels=channels,
        down_block_types=["CrossAttnDownBlock2D"],
        up_block_types=["CrossAttnUpBlock2D"],
        block_out_channels=[8],
        layers_per_block=1,
        norm_num_groups=2,
        cross_attention_dim=16,
        attention_head_dim=2,
    )
    scheduler = diffusers.DDIMScheduler(steps_offset=1, clip_sample=False)
    parts = {"safety_checker": None, "feature_extractor": None, "requires_safety_checker": False} | parts
    return getattr(diffusers, kind)(vae=autoencoder(), unet=unet, scheduler=scheduler, **clip(), **parts)


def prudish():
    """Its safety checker's thresholds are below any likeness."""
    import transformers
    from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker

    vision = WORDS | {"image_size": 16, "patch_size": 8}
    checker = StableDiffusionSafetyChecker(transformers.CLIPConfig(vision_config=vision, projection_dim=8))
    checker.concept_embeds_weights.data[:] = -2
    processor = transformers.CLIPImageProcessorPil(size={"shortest_edge": 16}, crop_size=16)
    return stable_diffusion("StableDiffusionPipeline", 4, safety_checker=checker, feature_extractor=processor)


def flux(kind):
    import diffusers
    import transformers

    pieces = ["<pad>", "</s>", "<unk>", *"▁" + string.ascii_letters + "."]
    config = transformers.T5Config(
        vocab_size=len(pieces), d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=1
    )
    transformer = diffusers.FluxTransformer2DModel(
        in_channels=16,
        num_layers=1,
        num_single_layers=0,
        attention_head_dim=8,
        num_attention_heads=1,
        joint_attention_dim=16,
        pooled_projection_dim=16,
        axes_dims_rope=[2, 2, 4],
    )
    return getattr(diffusers, kind)(
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(),
        vae=autoencoder(shift_factor=0.1),
        transformer=transformer,
        text_encoder_2=transformers.T5EncoderModel(config),
        tokenizer_2=transformers.T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=0),
        **clip(),
    )


BUILDERS = {
    "plain": lambda: stable_diffusion("StableDiffusionPipeline", 4),
    "inpainter": lambda: stable_diffusion("StableDiffusionInpaintPipeline", 9),
    "pix2pix": lambda: stable_diffusion("StableDiffusionInstructPix2PixPipeline", 8),
    "prudish": prudish,
    "flux": lambda: flux("FluxPipeline"),
    "kontext": lambda: flux("FluxKontextPipeline"),
}


@pytest.fixture(scope="session")
def tiny_pipeline(tmp_path_factory):
    """The folder of a pipeline of diffusers' own classes, with tiny random weights."""
    import torch

    @cache
    def save(kind):
        torch.manual_seed(0)
        BUILDERS[kind]().save_pretrained(folder := tmp_path_factory.mktemp(kind))
        return folder

    return save
