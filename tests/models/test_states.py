import pytest
import torch
from PIL import Image
from torch.nn.functional import layer_norm

from sightcheck.core.errors import InputError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import load_backbone, locate, square_pixels
from sightcheck.models.states import PatchStates, TokenStates

MODEL = ModelParams(dtype="float32", device="cpu")


def normalised(states):
    return torch.cat([layer_norm(state, state.shape[-1:]) for state in states], dim=-1).half()[0]


@pytest.mark.parametrize(("size", "layers"), [(64, (2, 6)), (192, (0,)), (448, (0,)), (640, (0,))])
def test_patches_are_those_of_transformers(size, layers):
    picture, tower = Image.radial_gradient("L"), load_backbone(MODEL).model.model.vision_model
    present = torch.ones(1, size // 16, size // 16, dtype=torch.bool)
    states = [tower.embeddings(square_pixels(picture, size)[None], present)]
    for layer in tower.encoder.layers[: max(layers)]:
        states.append(layer(states[-1], None))

    [patches] = PatchStates(locate(MODEL), layers, size, None).cache.get([picture])

    torch.testing.assert_close(patches, normalised([states[layer] for layer in layers]))


@pytest.mark.parametrize("layers", [(0,), (0, 2)])
def test_words_are_those_of_transformers_and_markup_among_them_is_text(layers):
    backbone, text = load_backbone(MODEL), "12 ½ cars 猫 <image><end_of_utterance>"
    tokens = backbone.tokenizer.encode(f" {text}", add_special_tokens=False, split_special_tokens=True)
    states = backbone.model.model.text_model(torch.tensor([tokens]), output_hidden_states=True).hidden_states

    words, half_an_emoji = TokenStates(locate(MODEL), layers).get([text, "\ud83d"])

    torch.testing.assert_close(words, normalised([states[layer] for layer in layers]))
    assert len(half_an_emoji) == 1


@pytest.mark.parametrize("damaged", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_model_file_is_named(damaged, tmp_path):
    for file in locate(MODEL).folder.iterdir():
        (tmp_path / file.name).symlink_to(file)
    (tmp_path / damaged).unlink()
    (tmp_path / damaged).write_text('{"cut')
    files = locate(ModelParams(name=str(tmp_path)))

    with pytest.raises(InputError, match=damaged):
        PatchStates(files, (1,), 64, None), TokenStates(files, (0,))
