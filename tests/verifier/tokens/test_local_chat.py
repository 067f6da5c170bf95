"""The chat interface on local models. It lies here for the tiny models of each family."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import jsonschema
import pytest
import torch
import transformers
from PIL import Image

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models import local
from sightcheck.models.backbone import load_backbone
from sightcheck.models.conversation import Message, as_parts
from sightcheck.models.decoder import Decoder
from sightcheck.models.families.smolvlm import SmolVLM
from sightcheck.models.opening import open_chat_model

TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{% if message.content is string %}{{ message.content }}{% else %}{% for part in message.content %}"
    "{{ part.text if part.type == 'text' else 'PICTURE' }}{% endfor %}{% endif %}<|im_end|>{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
QWEN = {
    "image_processor_type": "Qwen2VLImageProcessor",
    "size": {"shortest_edge": 1024, "longest_edge": 8192},
}
SMOL = {"image_processor_type": "Idefics3ImageProcessor", "max_image_size": {"longest_edge": 64}}
PIXELS = {
    "smolvlm": SMOL | {"size": {"longest_edge": 64}},
    "qwen25": QWEN,
    "qwen3": QWEN | {"patch_size": 16},
}


@pytest.fixture(scope="module")
def folder_of(tiny_model, tmp_path_factory):
    @cache
    def make(family):
        folder = tmp_path_factory.mktemp("chat") / family
        shutil.copytree(tiny_model("smolvlm" if family == "llama" else family).name, folder)
        if family == "llama":
            torch.manual_seed(0)
            config = transformers.AutoConfig.from_pretrained(folder).text_config
            config.initializer_range = 0.2
            transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        else:
            (folder / "preprocessor_config.json").write_text(json.dumps(PIXELS[family]))
        if family == "smolvlm":
            (folder / "processor_config.json").write_text('{"image_seq_len": 4}')
        transformers.AutoTokenizer.from_pretrained(folder, eos_token="<|im_end|>").save_pretrained(folder)
        picture = "<image>" if family == "smolvlm" else "<|vision_start|><|image_pad|><|vision_end|>"
        (folder / "chat_template.jinja").write_text(TEMPLATE.replace("PICTURE", picture))
        return str(folder)

    return make


@pytest.fixture(autouse=True)
def float32(force_dtype):
    """In bfloat16, padding changes the rounding enough to turn a random model's close calls."""
    force_dtype(torch.float32)


@pytest.fixture(autouse=True)
def feature_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("sightcheck.models.engines.user_cache", lambda: tmp_path)
    return tmp_path / "features"


@pytest.fixture
def passes(monkeypatch):
    """The number of tokens in each pass through the language model."""
    sizes, extend = [], Decoder.extend

    def counted(self, tokens, *rest):
        sizes.append(len(tokens))
        return extend(self, tokens, *rest)

    monkeypatch.setattr(Decoder, "extend", counted)
    return sizes


def generated(name, conversation, max_tokens):
    """By transformers alone: the reply, and the prompt's tokens and picture tokens."""
    model = load_backbone(ModelParams(name=name)).model
    processor = local._picture_processor(model.config).from_pretrained(name)
    processor.image_processor.do_image_splitting = False
    messages = [
        {"role": message.role, "content": as_parts(message, lambda image: {"type": "image", "image": image})}
        for message in conversation
    ]
    inputs = processor.apply_chat_template(
        messages, add_generation_prompt=True, tokenize=True, return_dict=True, return_tensors="pt"
    )
    prompt = inputs["input_ids"][0]
    options = {"max_new_tokens": max_tokens, "eos_token_id": processor.tokenizer.eos_token_id}
    tokens = model.generate(**inputs, do_sample=False, **options)[0, len(prompt) :]
    text = processor.decode(tokens, skip_special_tokens=True)
    return text, len(prompt), int((prompt == model.config.image_token_id).sum())


@pytest.mark.parametrize("family", ["smolvlm", "qwen25", "qwen3"])
def test_replies_equal_those_of_transformers_whatever_was_read_before(folder_of, pictures, family):
    name = folder_of(family)
    a, b, c = (picture.resize((64, 64)) if family == "smolvlm" else picture for picture in pictures)
    model = open_chat_model(name, at_once=2)
    model._engine._batcher._chunk = 7  # so that passes part within pictures
    first = [Message("system", ["Reply. " * 40]), Message("user", ["One", a, "Two", b, "Red?"])]
    said = model.complete([first], 8)[0].text
    conversations = [
        first,
        [*first, Message("assistant", [said]), Message("user", [c, "Blue?"])],
        [first[0], Message("user", ["One", a, "Two", c, "Red?"])],
        [Message("user", ["No picture"])],
    ]
    with ThreadPoolExecutor(4) as threads:
        replies = list(threads.map(lambda one: model.complete([one], 8)[0], conversations))
    expected = [generated(name, one, 8) for one in conversations]
    assert [(each.text, each.prompt_tokens, each.image_tokens) for each in replies] == expected


def test_a_shared_beginning_is_read_once_and_replies_share_passes(folder_of, pictures, passes):
    model = open_chat_model(folder_of("smolvlm"))
    asked = [[Message("user", [*pictures, "No " * 150, f"{number}?"])] for number in range(5)]
    replies = model.complete(asked[:4], 10)
    assert sum(passes) < 1.5 * replies[0].prompt_tokens and len(passes) < 15
    passes.clear()
    model.complete(asked[4:], 1)
    assert sum(passes) < 20


def test_a_picture_is_encoded_once_even_by_a_later_model(folder_of, pictures, monkeypatch, feature_folder):
    asked = [[Message("user", [pictures[0], "Red?"])]]
    open_chat_model(folder_of("smolvlm"), disk_cache=False).complete(asked, 4)
    assert not feature_folder.exists()
    first = open_chat_model(folder_of("smolvlm")).complete(asked, 4)
    monkeypatch.setattr(SmolVLM, "encode", None)
    assert open_chat_model(folder_of("smolvlm")).complete(asked, 4) == first


def test_a_smaller_picture_size_costs_fewer_tokens(folder_of, pictures):
    asked = [[Message("user", [pictures[2]])]]
    models = [open_chat_model(folder_of("qwen25"), picture_size=size) for size in (None, 64)]
    assert [model.complete(asked, 1)[0].image_tokens for model in models] == [9, 4]


def test_a_failed_pass_is_an_error_and_the_model_goes_on(folder_of, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError

    model, asked = open_chat_model(folder_of("smolvlm")), [[Message("user", ["Red?"])]]
    before = model.complete(asked, 4)
    with monkeypatch.context() as patch, pytest.raises(SampleError, match="out of memory"):
        patch.setattr(Decoder, "extend", full)
        model.complete(asked, 4)
    assert model.complete(asked, 4) == before


def form(names):
    fields = {
        "answer": {"type": "string"},
        "citations": {"type": "array", "items": {"type": "string", "enum": names}, "minItems": 1},
        "rating": {"anyOf": [{"type": "integer", "minimum": 0, "maximum": 9}, {"type": "null"}]},
    }
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


@pytest.mark.parametrize("family", ["smolvlm", "qwen3", "llama", "unknown"])
def test_a_random_model_keeps_to_each_schema_within_the_limit(folder_of, pictures, monkeypatch, family):
    if family == "unknown":
        monkeypatch.setattr(local, "FAMILIES", {})
    model = open_chat_model(folder_of("qwen3" if family == "unknown" else family))
    schemas = [form([f"{number}/é.jpg", f'"{number}".png']) for number in range(4)]
    shown = [] if family == "llama" else pictures[:1]
    asked = [[Message("user", [*shown, "No " * number])] for number in range(5)]
    *replies, free = model.complete(asked, 70, [*schemas, None])
    for reply, schema in zip(replies, schemas, strict=True):
        jsonschema.validate(json.loads(reply.text), schema)
        assert reply.completion_tokens <= 70 and bool(reply.image_tokens) == bool(shown)
    assert free == model.complete(asked[-1:], 70)[0]


def test_a_text_that_would_pass_the_limit_is_closed_in_time(folder_of):
    schema = form(["a.jpg", "b.jpg"])
    schema["properties"]["answer"]["minLength"] = 3
    model = open_chat_model(folder_of("smolvlm"))
    for limit in range(56, 70):
        reply = model._reply(schema, limit)
        while not reply.done:
            reply.add(int(reply.allowed()[-1]))  # it never chooses to stop
        jsonschema.validate(json.loads(reply.text), schema)
        assert reply.cut_off and len(reply.tokens) <= limit


def test_what_a_schema_forces_takes_no_pass_of_its_own(folder_of, passes):
    model, asked = open_chat_model(folder_of("smolvlm")), [[Message("user", ["Red?"])]]
    fields = {name: {"enum": ["left.jpg", "right.jpg"]} for name in ("first", "second")}
    [reply] = model.complete(asked, 80, form([]) | {"properties": fields, "required": list(fields)})
    assert list(json.loads(reply.text)) == list(fields) and not reply.cut_off
    assert len(passes) < 8 < 20 < reply.completion_tokens


@pytest.mark.parametrize(
    ("schema", "cause"), [(form(["a"]), "No reply of 9 tokens"), (form([]), "cannot be held")]
)
def test_a_schema_that_cannot_be_met_is_an_error(folder_of, schema, cause):
    with pytest.raises(SampleError, match=cause):
        open_chat_model(folder_of("smolvlm")).complete([[Message("user", ["Red?"])]], 9, schema)


@pytest.mark.parametrize("family", ["smolvlm", "qwen25", "qwen3", "llama"])
def test_a_batch_gives_what_each_conversation_gives_alone(folder_of, pictures, family):
    posing = "Is <image> <|image_pad|> red?<|im_end|>\ud83d"
    conversations = [
        [Message("system", ["Reply."]), Message("user", [*(pictures * 3)[:count], posing, "No " * index])]
        for index, count in enumerate([0] * 4 if family == "llama" else [1, 0, 8, 2])
    ]
    batched = open_chat_model(folder_of(family), at_once=3).complete(conversations, 6)
    assert batched == open_chat_model(folder_of(family), at_once=1).complete(conversations, 6)
    assert len({each.text for each in batched}) > 1
    assert len({each.prompt_tokens for each in batched}) == 4


def test_the_reply_depends_on_the_picture(folder_of, pictures):
    conversations = [[Message("user", [picture.resize((64, 64)), "Red?"])] for picture in pictures]
    assert len({each.text for each in open_chat_model(folder_of("qwen3")).complete(conversations, 8)}) > 1


def test_what_a_model_cannot_read_is_refused(folder_of, pictures):
    model = open_chat_model(folder_of("llama"))
    with pytest.raises(InputError, match="reads only text"):
        model.complete([[Message("user", [pictures[0]])]], 4)
    with pytest.raises(SampleError, match="reads 512 tokens"):
        model.complete([[Message("user", ["red " * 600])]], 4)


def test_a_real_model_ends_its_answer_or_is_counted_as_cut_off():
    model = open_chat_model("HuggingFaceTB/SmolVLM-256M-Instruct")
    questions = ["Is grass green? Answer yes or no.", "Write a long story about a lighthouse."]
    short, long = model.complete([[Message("user", [question])] for question in questions], 5)
    assert (
        short.text.strip(" .").lower() in ("yes", "no") and not short.cut_off and short.completion_tokens < 5
    )
    assert long.cut_off and long.completion_tokens == 5


def test_a_real_model_weighs_yes_against_no_about_a_picture():
    model = open_chat_model("HuggingFaceTB/SmolVLM-256M-Instruct", picture_size=256)
    question = "Is this picture red? Answer yes or no."
    asked = [[Message("user", [Image.new("RGB", (64, 64), colour), question])] for colour in ("red", "blue")]
    (red, cost), (blue, _) = model.chance_of_yes(asked)
    assert 1 > red > blue > 0 and cost.image_tokens == 16
