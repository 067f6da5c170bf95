"""With the real SmolVLM-256M."""

import pytest
import torch
import transformers
from PIL import Image, ImageDraw

from sightcheck.core.samples import Question
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import load_backbone
from sightcheck.verifier.base import QUESTION, BaseJudge


@pytest.fixture(scope="module")
def backbone():
    return load_backbone(ModelParams(dtype="float32", device="cpu"))


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("base")


@pytest.fixture(scope="module")
def circle():
    picture = Image.new("RGB", (512, 512), "white")
    ImageDraw.Draw(picture).ellipse((100, 100, 400, 400), fill="red")
    return picture


def test_the_base_model_can_answer_the_question_as_it_is_put(backbone, cache, circle):
    claims = [
        "There is a dog in the picture.",
        "There is a red circle in the picture.",
        "The circle is blue.",
    ]
    answers = BaseJudge(backbone, cache).answer([Question((circle,), claim) for claim in claims])
    assert [answer.ok for answer in answers] == [False, True, False]


@torch.no_grad()
def test_log_odds_are_those_of_the_models_own_template_and_forward_pass(backbone, cache, circle):
    claim = "Both pictures show {a} circle."
    processor = transformers.AutoProcessor.from_pretrained(backbone.model.name_or_path)
    content = [{"type": "image"}, {"type": "image"}, {"type": "text", "text": QUESTION.format(claim=claim)}]
    text = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    unsplit = {"do_image_splitting": False, "size": {"longest_edge": 512}}
    inputs = processor(text=text, images=[[circle, circle]], return_tensors="pt", **unsplit)
    logits = backbone.model(**inputs).logits[0, -1]
    yes, no = backbone.tokenizer.encode(" Yes No", add_special_tokens=False)

    (answer,) = BaseJudge(backbone, cache).answer([Question((circle, circle), claim)])
    assert answer.log_odds == pytest.approx(float(logits[yes] - logits[no]), abs=2e-3)


def test_a_question_that_was_asked_before_does_not_run_the_model(backbone, cache, circle):
    old, new = Question((circle,), "It is round."), Question((circle,), "It is square.")
    first = BaseJudge(backbone, cache).answer([old])
    passes = []
    with backbone.model.model.text_model.norm.register_forward_hook(lambda *call: passes.append(call)):
        assert BaseJudge(backbone, cache).answer([old]) == first
        assert not passes
        fresh, again = BaseJudge(backbone, cache).answer([new, old])
    assert len(passes) == 1
    assert again == first[0] != fresh

    for kept in cache.glob("*/*.txt"):
        kept.write_bytes(b"\0")
    assert BaseJudge(backbone, cache).answer([old]) == first
