import json
import shutil
import sys
from functools import cache

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps
from safetensors.torch import load_file

from sightcheck.core.errors import InputError, SampleError, SightcheckError
from sightcheck.core.regions import Box
from sightcheck.refine.artists import open_artists
from sightcheck.refine.artists.refusal import Refusal
from sightcheck.refine.artists.window import Window

REGION, INSIDE = Box(0.5, 0, 1, 0.5), np.s_[:64, 64:]
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8))


@pytest.fixture(scope="module")
def artist(tiny_pipeline):
    return cache(lambda kind, size=None: open_artists(str(tiny_pipeline(kind)), size=size, steps=2)[0])


@pytest.fixture(params=[True, False], ids=["as built", "inverted"])
def upright(request, monkeypatch):
    """A test of the mask's direction must come out the other way when the mask is inverted."""
    if not request.param:
        mask = Window.mask
        monkeypatch.setattr(Window, "mask", lambda window: ImageOps.invert(mask(window)))
    return request.param


@pytest.fixture
def small_flux(monkeypatch):
    """Flux's own size is fixed at 1024, whatever its weights."""
    monkeypatch.setattr("sightcheck.refine.artists.pipelines.own_side", lambda _: 128)


def blackened(where):
    pixels = np.array(NOISE)
    pixels[where] = 0
    return Image.fromarray(pixels)


@pytest.mark.parametrize("kind", ["plain", "flux"])
def test_a_text_to_image_model_repaints_the_region_and_holds_the_rest(artist, kind, upright, small_flux):
    first, second = (np.asarray(artist(kind).edit(NOISE, "", REGION, seed, "a hat"), int) for seed in (1, 2))
    change = np.abs(first - second)
    inside, outside = change[8:56, 72:120].mean(), change[96:, :32].mean()
    assert inside > 2 * outside if upright else outside > 2 * inside


def test_a_nine_channel_inpainter_sees_the_rest_and_not_the_region(artist, upright):
    whole, without_region, without_corner = (
        artist("inpainter").edit(picture, "", REGION, 0, "a hat")
        for picture in (NOISE, blackened(INSIDE), blackened(np.s_[64:, :64]))
    )
    assert (whole == without_region, whole == without_corner) == (upright, not upright)


@pytest.mark.parametrize(
    ("kind", "obeys"), [("plain", False), ("inpainter", False), ("pix2pix", True), ("kontext", True)]
)
def test_inpainters_read_the_outcome_and_instruction_editors_the_instruction(artist, kind, obeys, small_flux):
    picture = NOISE.resize((77, 51))
    base, reworded, other_outcome = (
        artist(kind).edit(picture, instruction, REGION, 0, outcome)
        for instruction, outcome in (
            ("add a hat", "a hat"),
            ("remove the dog", "a hat"),
            ("add a hat", "grass"),
        )
    )
    assert base.size == picture.size
    assert (base != reworded, base != other_outcome) == (obeys, not obeys)


def test_an_inpainter_is_never_told_what_to_remove(artist):
    dog, cat = (artist("plain").edit(NOISE, f"Remove the {thing}.", REGION, 0) for thing in ("dog", "cat"))
    assert dog == cat


def test_with_no_region_an_inpainter_starts_from_the_picture(artist):
    first, second = (artist("plain").edit(one, "Add a hat.", None, 0) for one in (NOISE, blackened(INSIDE)))
    assert first != second


@pytest.mark.parametrize("kind", ["plain", "kontext"])
def test_a_seed_gives_one_picture_of_any_size(artist, kind, small_flux):
    first, again, other = (artist(kind, "45x61").generate("a hat", seed) for seed in (1, 1, 2))
    assert first.size == (45, 61) and first == again != other


def test_one_copy_of_the_weights_draws_and_edits_in_the_chosen_type(tiny_pipeline, force_dtype):
    force_dtype(torch.bfloat16)
    generator, editor = open_artists(str(tiny_pipeline("plain")))
    assert generator.generator.unet is editor.editor.unet
    assert editor.editor.unet.dtype == torch.bfloat16


@pytest.mark.parametrize("kind", ["inpainter", "pix2pix"])
def test_a_model_that_only_edits_says_how_to_start(artist, kind):
    with pytest.raises(SampleError, match="--image") as caught:
        artist(kind).generate("a hat", 0)
    assert caught.value.stops_run


def test_a_safety_checker_s_black_picture_is_a_refusal(artist):
    with pytest.raises(Refusal) as caught:
        artist("prudish").edit(NOISE, "", REGION, 0, "a hat")
    assert not caught.value.stops_run


@pytest.mark.filterwarnings("ignore:invalid value")
def test_overflow_and_lack_of_memory_are_errors(artist):
    def run_out(*_):
        raise torch.OutOfMemoryError("Out of memory.\nDetails.")

    plain = artist("plain")
    for hook, said in (
        (lambda _, __, output: output * torch.nan, "only black"),
        (run_out, "Out of memory.$"),
    ):
        with plain.editor.vae.decoder.register_forward_hook(hook), pytest.raises(SampleError, match=said):
            plain.edit(NOISE, "", REGION, 0, "a hat")


def test_a_prompt_that_is_cut_is_said_once(artist, capsys, small_flux):
    long = "a" * 30 + " and a dog"
    artist("flux").generate(long, 0)  # its second encoder reads it all
    artist("plain").generate(long[:30], 0)
    assert "tokens" not in capsys.readouterr().err
    for seed in (0, 1):
        artist("plain").generate(long, seed)
    assert capsys.readouterr().err.count("32 of the prompt's 39 tokens. It misses: 'and a dog'") == 1


@pytest.mark.parametrize(
    ("part", "name"), [("unet", "diffusion_pytorch_model.bin"), ("text_encoder", "pytorch_model.bin")]
)
def test_pickled_weights_are_not_loaded(tiny_pipeline, tmp_path, part, name):
    folder = shutil.copytree(tiny_pipeline("plain"), tmp_path / "model")
    [weights] = (folder / part).glob("*.safetensors")
    torch.save(load_file(weights), weights.with_name(name))
    weights.unlink()
    with pytest.raises(InputError, match=r"no file named.*safetensors"):
        open_artists(str(folder))


@pytest.mark.parametrize(("key", "file"), [("_class_name", "own.py"), ("unet", "unet/own.py")])
def test_a_model_s_own_code_is_not_run(tiny_pipeline, tmp_path, key, file):
    folder, mark = shutil.copytree(tiny_pipeline("plain"), tmp_path / "model"), tmp_path / "ran"
    (folder / file).write_text(f"open({str(mark)!r}, 'w').close()")
    index = folder / "model_index.json"
    index.write_text(json.dumps(json.loads(index.read_text()) | {key: ["own", "Own"]}))
    with pytest.raises(InputError, match="contains custom code"):
        open_artists(str(folder))
    assert not mark.exists()


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "diffusers", None)
    with pytest.raises(InputError, match=r"pip install .*diffusers<1"):
        open_artists("any/model")


def test_a_model_that_is_too_large_is_not_called_broken(tmp_path, monkeypatch):
    def fill(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr("diffusers.DiffusionPipeline.from_pretrained", fill)
    with pytest.raises(SightcheckError, match="do not fit in the memory"):
        open_artists(str(tmp_path))
