import re
import shutil
from dataclasses import replace

import pytest
import torch
import transformers

from sightcheck.core.errors import InputError
from sightcheck.core.regions import Box
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.verifier.export import folder as exporting
from sightcheck.verifier.export.folder import export_verifier
from sightcheck.verifier.policies import make_policy
from sightcheck.verifier.saving import save_verifier

CLAIM = "The square is red."


@pytest.fixture
def sample(pictures, tmp_path):
    pictures[0].resize((300, 170)).save(tmp_path / "picture.png")
    return Sample("a", (tmp_path / "picture.png",), CLAIM, False, (Box(0.1, 0.2, 0.6, 0.7),), "a")


@pytest.fixture
def trained(sample, tmp_path):
    """A policy that was taught for some steps, saved in `tmp_path / "verifier"`."""

    def make(model, steps=1, rate=1e-2, size=128, **tokens):
        tokens = {"max_new_tokens": 8, "lora_rank": 4} | tokens
        params = PolicyParams(kind="tokens", picture_size=size, tokens=tokens)
        policy = make_policy(model, params, None, seed=0)
        optimiser = torch.optim.Adam(policy.weights().values(), rate)
        for _ in range(steps):
            optimiser.zero_grad()
            policy.supervised_loss([sample]).backward()
            optimiser.step()
        save_verifier(tmp_path / "verifier", policy, model, params, [sample], [sample])
        return policy

    return make


def blocks(folder, language):
    return re.findall(rf"```{language}\n(.*?)\n```", (folder / "README.md").read_text(), re.DOTALL)


def ask_as_the_card_says(folder, sample):
    code = {}
    exec(blocks(folder, "python")[0], code)
    return code["verify"](*code["load"](folder), sample.images[0], sample.claim)


def test_the_cards_code_gives_the_real_models_trained_answer(trained, sample, tmp_path):
    model = ModelParams(dtype="float32", device="cpu")
    policy = trained(model, steps=2, rate=3e-3)
    export_verifier(tmp_path / "verifier", tmp_path / "out")
    sample = replace(sample, claim=f"{CLAIM}<image><end_of_utterance>")
    [answer] = policy.answer([Question(sample.images, policy.chat.without_markup(sample.claim))])
    assert ask_as_the_card_says(tmp_path / "out", sample) == answer.text
    for weight in policy.weights().values():
        weight.data.zero_()
    assert policy.answer([sample.question])[0].text != answer.text


def test_the_cards_code_goes_on_after_a_thought(trained, tiny_model, sample, tmp_path):
    policy = trained(tiny_model(), steps=60, thinking=True, max_new_tokens=64)
    export_verifier(tmp_path / "verifier", tmp_path / "out")
    [answer] = policy.answer([sample.question])
    assert answer.well_formed
    assert ask_as_the_card_says(tmp_path / "out", sample) == answer.text.partition("</think>\n")[2]


@pytest.mark.parametrize(("size", "in_config"), [(64, 64), (256, 256), (192, 64)])
def test_smolvlms_config_takes_the_picture_size_where_that_changes_no_feature(
    size, in_config, trained, tiny_model, pictures, tmp_path
):
    family, out = trained(tiny_model(), size=size).chat.family, tmp_path / "out"
    export_verifier(tmp_path / "verifier", out)
    model = transformers.AutoModelForImageTextToText.from_pretrained(out)
    inputs = transformers.AutoProcessor.from_pretrained(out).image_processor(pictures[0], return_tensors="pt")
    features = model.model.connector(model.model.vision_model(inputs["pixel_values"][0]).last_hidden_state)
    torch.testing.assert_close(
        features.flatten(), family.encode(pictures[0], size).flatten(), atol=1e-4, rtol=0
    )
    assert model.config.vision_config.image_size == in_config
    assert ("vLLM cannot run" in (out / "README.md").read_text()) == (size != in_config)


@pytest.mark.parametrize("family", ["qwen3", "qwen25"])
def test_a_qwen_export_gives_the_trained_log_odds(family, trained, tiny_model, sample, pictures, tmp_path):
    policy, out = trained(tiny_model(family)), tmp_path / "out"
    export_verifier(tmp_path / "verifier", out)
    # Qwen's whole processor needs torchvision, for videos, so its two parts are used.
    vision = transformers.Qwen2VLImageProcessorPil.from_pretrained(out)(pictures[:2], return_tensors="pt")
    tokenizer = transformers.AutoTokenizer.from_pretrained(out)
    model = transformers.AutoModelForImageTextToText.from_pretrained(out)
    counts = iter((vision["image_grid_thw"].prod(1) // 4).tolist())
    text = re.sub(r"<\|image_pad\|>", lambda pad: pad[0] * next(counts), blocks(out, "text")[1])
    ids = torch.tensor([tokenizer.encode(text.replace("CLAIM", CLAIM))])
    kinds = (ids == model.config.image_token_id).int()
    logits = model(input_ids=ids, mm_token_type_ids=kinds, **vision).logits[0, -1]
    true, false = (logits[tokenizer.encode(word)[0]].item() for word in (" true", " false"))
    [answer] = policy.answer([Question(tuple(pictures[:2]), CLAIM)])
    assert true - false == pytest.approx(answer.log_odds, abs=1e-3)
    assert str(tmp_path.parent) not in (out / "README.md").read_text()


def test_only_an_earlier_export_is_replaced_and_only_by_a_whole_one(
    trained, tiny_model, tmp_path, monkeypatch
):
    trained(tiny_model())
    verifier, out = tmp_path / "verifier", tmp_path / "out"
    export_verifier(verifier, out)
    export_verifier(verifier, out, "bfloat16")
    assert transformers.AutoModelForImageTextToText.from_pretrained(out).dtype == torch.bfloat16

    before = {file: file.read_bytes() for file in out.iterdir()}
    monkeypatch.setattr(exporting, "model_card", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        export_verifier(verifier, out)
    assert {file: file.read_bytes() for file in out.iterdir()} == before

    (out / "notes.txt").write_text("mine")
    for taken, cause in [
        (out, "notes.txt"),
        (verifier, "would be lost"),
        (out / "notes.txt", "not a folder"),
    ]:
        with pytest.raises(InputError, match=cause):
            export_verifier(verifier, taken)


def test_the_model_under_a_verifier_is_never_replaced(trained, tiny_model, tmp_path):
    trained(tiny_model())
    export_verifier(tmp_path / "verifier", tmp_path / "out")
    shutil.rmtree(tmp_path / "verifier")
    trained(ModelParams(name=str(tmp_path / "out"), device="cpu"))
    with pytest.raises(InputError, match="trained on top"):
        export_verifier(tmp_path / "verifier", tmp_path / "out")
