"""The shared passes against the plain way: PEFT, the real processors and one forward pass a rollout."""

import re
from itertools import product

import peft
import pytest
import torch
import transformers
from PIL import Image

from sightcheck.core.samples import Question
from sightcheck.models.backbone import load_backbone
from sightcheck.verifier.policy import Group

FAMILIES = ["smolvlm", "qwen3", "qwen25"]
FRAMES = {"smolvlm": "from 0 to 9", "qwen3": "from 0 to 1000", "qwen25": "in pixels"}
MEDIA = {
    "smolvlm": ["<fake_token_around_image>", "<global-img>", "<image>"],
    "qwen": ["<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"],
}


class Plain:
    def __init__(self, family, params, policy, weights="lora", train_vision=False, **other_settings):
        self.family, self.tokenizer = family, load_backbone(params).tokenizer
        model = transformers.AutoModelForImageTextToText.from_pretrained(params.name)
        if weights == "lora":
            targets = r".*(text|language)_model.*_proj"
            model = peft.get_peft_model(model, peft.LoraConfig(r=4, lora_alpha=8, target_modules=targets))
        elif not train_vision:
            for name, weight in model.named_parameters():
                weight.requires_grad_(not re.match(r"model\.(visual|vision_model|connector)\.", name))
        self.model = model
        self.trained = {
            name.removeprefix("base_model.model.").replace(".default", ""): weight
            for name, weight in self.model.named_parameters()
            if weight.requires_grad
        }
        assert self.trained.keys() == policy.weights().keys()
        for name, weight in policy.weights().items():
            self.trained[name].data.copy_(weight)

    def inputs(self, question):
        several = len(question.pictures) > 1
        shape = "x0,y0,x1,y1" + ",picture" * several
        system = (
            f'Reply {{"answer": true}} or {{"answer": false, "bbox": [[{shape}]]}}, '
            f"with a box on each error, {FRAMES[self.family]}.{' Pictures count from 1.' * several}"
        )
        ask = f"Is this statement true? {question.claim}"
        opening = '{"answer":' + ' false, "bbox":' * question.given_false
        if self.family == "smolvlm":
            processor = transformers.Idefics3ImageProcessorPil(
                do_resize=False, do_image_splitting=False, max_image_size={"longest_edge": 64}
            )
            squares = [picture.resize((64, 64), Image.Resampling.LANCZOS) for picture in question.pictures]
            vision = processor([squares], return_tensors="pt")
            marks = f"<fake_token_around_image><global-img>{'<image>' * 4}<fake_token_around_image>" * len(
                squares
            )
            end = "<end_of_utterance>\n"
            text = f"<|im_start|>System: {system}{end}User:{marks}{ask}{end}Assistant: {opening}"
        else:
            halves = {"patch_size": 16, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
            processor = transformers.Qwen2VLImageProcessorPil(
                size={"shortest_edge": 56**2, "longest_edge": 128**2},
                **(halves if self.family == "qwen3" else {}),
            )
            vision = processor(list(question.pictures), return_tensors="pt")
            counts = (vision["image_grid_thw"].prod(1) // 4).tolist()
            marks = "".join(f"<|vision_start|>{'<|image_pad|>' * count}<|vision_end|>" for count in counts)
            turns = f"<|im_start|>system\n{system}<|im_end|>\n<|im_start|>user\n{marks}{ask}<|im_end|>\n"
            text = f"{turns}<|im_start|>assistant\n{opening}"
        return self.tokenizer.encode(text), dict(vision)

    def log_probs(self, question, tokens, temperature=1.0):
        """Over the whole vocabulary: before each token, and after the last."""
        prompt, vision = self.inputs(question)
        ids = torch.tensor([prompt + tokens])
        if self.family != "smolvlm":
            vision["mm_token_type_ids"] = (ids == self.model.config.image_token_id).int()
        logits = self.model(input_ids=ids, **vision).logits[0, len(prompt) - 1 :] / temperature
        banned = self.tokenizer.convert_tokens_to_ids(MEDIA[self.family.rstrip("235")])
        return logits.index_fill(1, torch.tensor(banned), -torch.inf).log_softmax(1)


@pytest.fixture
def questions(pictures):
    wide, tall, square = pictures
    return [
        Question((wide,), "The square is red."),
        Question((tall, square), "The square is blue, and 12 more stand beside it."),
        Question((wide,), "The square is red.", given_false=True),
        Question((wide,), "The square is blue."),
        Question((tall, tall), "The square is red."),
    ]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    """The policy's. The plain way stays on the CPU."""
    return request.param


def policy_and_plain(family, tiny_model, tiny_policy, tied=False, **tokens):
    policy = tiny_policy(family, picture_size=64 if family == "smolvlm" else 128, tied=tied, **tokens)
    return policy, Plain(family, tiny_model(family, "float32", 0, tied), policy, **tokens)


FROM_THE_TAPE, RUN_AGAIN = {"micro_batch_tokens": 9999}, {"micro_batch_tokens": 1}

ALL = {"weights": "all"}
WITH_VISION = ALL | {"train_vision": True}
FULL_WEIGHTS = [ALL, WITH_VISION, WITH_VISION | {"gradient_checkpointing": True, "tied": True}]


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *product(FAMILIES, [FROM_THE_TAPE, RUN_AGAIN, *FULL_WEIGHTS]),
        ("qwen3", {"gradient_checkpointing": True}),
    ],
)
def test_the_shared_prompt_gradient_equals_the_plain_one(
    family, settings, tiny_model, tiny_policy, questions, device
):
    policy, plain = policy_and_plain(
        family, tiny_model, tiny_policy, temperature=0.5, device=device, **settings
    )
    groups = policy.sample(questions, 3, torch.Generator().manual_seed(0))
    groups = [Group(group.question, (*group.rollouts, group.rollouts[0])) for group in groups]  # with twins
    expected = []
    for group in groups:
        for rollout in group.rollouts:
            tokens = rollout.actions[:, 1].tolist()
            expected.append(plain.log_probs(group.question, tokens, 0.5)[range(len(tokens)), tokens])
    expected, shared = torch.cat(expected), policy.log_probs(groups).cpu()
    torch.testing.assert_close(shared, expected, atol=2e-4, rtol=0)

    sampled = torch.cat([rollout.log_probs for group in groups for rollout in group.rollouts])
    torch.testing.assert_close(sampled, expected.detach(), atol=2e-4, rtol=0)

    advantages = torch.randn(len(shared), generator=torch.Generator().manual_seed(0))
    (advantages * shared).mean().backward()
    (advantages * expected).mean().backward()
    for name, weight in policy.weights().items():
        # Softmax does not see a bias that all keys share.
        assert weight.grad.abs().max() > 1e-3 or name.endswith("k_proj.bias")
        torch.testing.assert_close(weight.grad.cpu(), plain.trained[name].grad, atol=5e-5, rtol=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
@torch.no_grad()
def test_answers_are_those_of_plain_greedy_decoding(family, tiny_model, tiny_policy, questions, device):
    policy, plain = policy_and_plain(
        family, tiny_model, tiny_policy, max_new_tokens=4, decode_batch=3, device=device
    )
    (true,), (false,) = plain.tokenizer.encode(" true"), plain.tokenizer.encode(" false")
    for question, answer in zip(questions, policy.answer(questions), strict=True):
        tokens = []
        for _ in range(4):
            log_probs = plain.log_probs(question, tokens)
            tokens.append(int(log_probs[-1].argmax()))
        assert answer.text.endswith(plain.tokenizer.decode(tokens).rstrip())
        expected = 0 if question.given_false else float(log_probs[0, true] - log_probs[0, false])
        assert answer.log_odds == pytest.approx(expected, abs=1e-4)
