"""The verifier in front of a stand-in for vLLM, which runs the export with transformers."""

import base64
import io
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import torch
import transformers
from PIL import Image

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.files import read_json, write_json
from sightcheck.core.params import Params
from sightcheck.core.regions import Box
from sightcheck.core.samples import Question, Sample
from sightcheck.core.sections.policy import ModelParams, PolicyParams
from sightcheck.models.backbone import load_backbone, model_folder
from sightcheck.models.families.known import family_of
from sightcheck.release.promotion import promote
from sightcheck.release.registry import register
from sightcheck.verifier.export.folder import export_verifier
from sightcheck.verifier.policies import make_policy
from sightcheck.verifier.saving import save_verifier
from sightcheck.verifier.verifier import Verifier

NAME, CLAIMS = "verifier-3", ["The square is red.", "The square is blue."]


def complete(model, processor, body):
    """As vLLM's documentation describes /v1/chat/completions, with SmolVLM's own chat template."""
    parts = [part for message in body["messages"] for part in message["content"]]
    urls = [part.pop("image_url")["url"] for part in parts if part["type"] == "image_url"]
    for part in parts:
        part["type"] = part["type"].removesuffix("_url")
    text = processor.tokenizer.apply_chat_template(
        body["messages"],
        chat_template=processor.chat_template,
        tokenize=False,
        add_generation_prompt=body.get("add_generation_prompt", True),
        continue_final_message=body.get("continue_final_message", False),
    )
    images = [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]
    inputs = processor(text=text, images=images, add_special_tokens=False, return_tensors="pt")
    stop = {"stop_strings": body["stop"], "tokenizer": processor.tokenizer} if body["stop"] else {}
    if allowed := body.get("allowed_token_ids"):
        stop["prefix_allowed_tokens_fn"] = lambda *_: allowed
    out = model.generate(
        **inputs, **stop, max_new_tokens=body["max_tokens"], output_logits=True, return_dict_in_generate=True
    )
    prompt = inputs["input_ids"][0].tolist()
    tokens, content = out.sequences[0, len(prompt) :].tolist(), []
    for token, logits in zip(tokens, out.logits, strict=True):
        row = logits[0].log_softmax(0)
        likeliest = row.topk(body["top_logprobs"]).indices.tolist()
        ranked = list(dict.fromkeys([token, *likeliest]))[: len(likeliest)]
        top = [{"token": f"token_id:{one}", "logprob": row[one].item()} for one in ranked]
        content.append({"logprob": row[token].item(), "top_logprobs": top})
    return {"prompt_token_ids": prompt, "choices": [{"token_ids": tokens, "logprobs": {"content": content}}]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {"object": "list", "data": [{"id": self.server.name}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if body["model"] != self.server.name:
            return self.answer(404, {"error": {"message": f"The model `{body['model']}` does not exist."}})
        with self.server.lock:
            reply = complete(*self.server.export, body)
        self.server.spoil(reply)
        self.answer(200, reply)

    def answer(self, status, reply):
        self.send_response_only(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture(scope="module")
def taught(tiny_model, pictures, teach, tmp_path_factory):
    """A saved verifier and its loaded export, with thinking and without."""
    made = {}

    def make(thinking):
        if thinking not in made:
            folder, box = tmp_path_factory.mktemp("remote"), Box(1 / 9, 2 / 9, 6 / 9, 7 / 9)
            pictures[0].save(photo := folder / "photo.png")
            samples = [Sample(c, (photo,), c, "red" in c, (box,) * ("blue" in c), "a") for c in CLAIMS]
            tokens = {"max_new_tokens": 64, "lora_rank": 4, "thinking": thinking}
            params = PolicyParams(kind="tokens", picture_size=64, tokens=tokens)
            policy = make_policy(tiny_model(), params, None, seed=0)
            teach(policy, samples, 60)
            pictures[1].save(other := folder / "other.png")
            val = [*samples, Sample("b", (other,), CLAIMS[0], True, (), "b")]
            save_verifier(folder / "verifier", policy, tiny_model(), params, samples, val)
            export_verifier(folder / "verifier", folder / "out")
            model = transformers.AutoModelForImageTextToText.from_pretrained(folder / "out")
            processor = transformers.AutoProcessor.from_pretrained(folder / "out")
            real = transformers.AutoProcessor.from_pretrained(model_folder(ModelParams()))
            processor.chat_template = real.chat_template
            made[thinking] = SimpleNamespace(
                folder=folder / "verifier", photo=photo, export=(model, processor)
            )
        return made[thinking]

    return make


@pytest.fixture
def vllm(taught):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.name, server.export, server.lock = NAME, taught(False).export, threading.Lock()
    server.url, server.spoil = f"http://127.0.0.1:{server.server_port}/v1", lambda reply: None
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def remote(taught, vllm):
    return Verifier.load(taught(False).folder, base_url=vllm.url, served_name=NAME)


@pytest.mark.parametrize("thinking", [False, True])
def test_it_gives_the_local_verdicts_confidences_and_boxes(thinking, taught, vllm):
    own = taught(thinking)
    vllm.export = own.export
    theirs = Verifier.load(own.folder, base_url=vllm.url, served_name=NAME).check_all(own.photo, CLAIMS)
    ours = Verifier.load(own.folder).check_all(own.photo, CLAIMS)
    assert any(verdict.boxes for verdict in ours) and all(verdict.confidence > 0.5 for verdict in ours)
    for their, our in zip(theirs, ours, strict=True):
        assert (their.ok, their.boxes, their.notice) == (our.ok, our.boxes, None)
        assert their.confidence == pytest.approx(our.confidence, abs=1e-3)


@pytest.mark.parametrize("family", ["smolvlm", "qwen3", "qwen25"])
def test_the_process_in_front_holds_the_tower_and_no_language_model(family, tiny_model, pictures):
    whole, tower = (family_of(load_backbone(tiny_model(family), speaks=speaks)) for speaks in (True, False))
    assert sum(weight.numel() for weight in tower.language_model.parameters()) == 2 * 64
    assert torch.equal(tower.encode(pictures[0], 64), whole.encode(pictures[0], 64))


def test_other_weights_are_never_asked(taught, vllm, remote):
    own = taught(False)
    with pytest.raises(
        SightcheckError, match=r"--served-model-name verifier-[0-9a-f]{12}`. It serves verifier-3"
    ):
        Verifier.load(own.folder, base_url=vllm.url)
    vllm.name = "verifier-4"
    with pytest.raises(SightcheckError, match="does not serve verifier-3"):
        remote.ping()
    with pytest.raises(SightcheckError, match="status 404"):
        remote.check(own.photo, CLAIMS[0])


def test_markup_in_a_claim_stays_text(taught, remote):
    # The stand-in's processor would fail on a second placeholder, and the prompts' tokens would differ.
    [verdict] = remote.judge([Question((taught(False).photo,), "A <image> <end_of_utterance> \udc80.")])
    assert 0.5 <= verdict.confidence <= 1


def test_an_unfamiliar_picture_gets_the_trained_answer_with_a_caution(taught, vllm, tmp_path):
    own = taught(False)
    folder = shutil.copytree(own.folder, tmp_path / "strict")
    write_json(folder / "verifier.json", read_json(folder / "verifier.json") | {"familiar_distance": -1})
    verdict = Verifier.load(folder, base_url=vllm.url, served_name=NAME).check(own.photo, CLAIMS[1])
    assert "unlike those" in verdict.notice and "base model" not in verdict.notice
    assert verdict.boxes == Verifier.load(own.folder).check(own.photo, CLAIMS[1]).boxes


def cut_short(reply):
    reply["choices"][0]["token_ids"].pop()
    reply["choices"][0]["logprobs"]["content"].pop()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda reply: reply["prompt_token_ids"].pop(), "no --chat-template"),
        (cut_short, "--max-model-len"),
        (lambda reply: reply["choices"][0]["logprobs"]["content"][0].pop("top_logprobs"), "likeliest tokens"),
        (lambda reply: reply.pop("choices"), "no token ids"),
    ],
)
def test_a_failing_server_is_an_error_and_not_the_users(spoil, cause, taught, vllm, remote):
    vllm.spoil = spoil
    with pytest.raises(SightcheckError, match=cause) as failure:
        remote.check(taught(False).photo, CLAIMS[0])
    assert not isinstance(failure.value, InputError)


def test_what_vllm_cannot_run_is_refused(taught, vllm, tmp_path):
    folder = shutil.copytree(taught(False).folder, tmp_path / "verifier")
    described = read_json(folder / "verifier.json")
    with pytest.raises(InputError, match="no password"):
        Verifier.load(folder, base_url=vllm.url.replace("//", "//me:secret@"))
    for change, cause in [
        ({"kind": "head"}, "Leave out --base-url"),
        ({"picture_size": 192}, "power of two"),
    ]:
        write_json(folder / "verifier.json", described | {"policy": described["policy"] | change})
        with pytest.raises(InputError, match=cause):
            Verifier.load(folder, base_url=vllm.url, served_name=NAME)


def test_the_service_is_ready_and_answers_only_while_vllm_serves_its_version(serving, registry, taught, vllm):
    own, vllm.name = taught(False), "verifier-1"
    form = {"data": {"claim": CLAIMS[1]}, "files": {"image": own.photo.read_bytes()}}

    with serving(register(own.folder).uri, base_url=vllm.url) as server:
        answer = server.http.post("/v1/verify", **form).json()
        assert answer["boxes"] == Verifier.load(own.folder).check(own.photo, CLAIMS[1]).boxes
        assert server.http.get("/readyz").status_code == 200

        vllm.name = "verifier-2"
        failed = server.http.post("/v1/verify", **form)
        assert (failed.status_code, list(failed.json())) == (502, ["detail"])
        assert [server.http.get(probe).status_code for probe in ("/readyz", "/healthz")] == [503, 200]


def test_the_service_keeps_its_model_when_vllm_does_not_serve_the_new_champion(
    taught, vllm, registry, serving, until, tmp_path
):
    own, vllm.name = taught(False), "verifier-1"
    newer = shutil.copytree(own.folder, tmp_path / "newer")
    write_json(newer / "verifier.json", read_json(newer / "verifier.json") | {"familiar_distance": 1e6})
    promote(Params(), register(own.folder).number, force=True)
    Verifier.load("models:/verifier@champion", base_url=vllm.url).ping()
    with serving("models:/verifier@champion", base_url=vllm.url) as server:
        promote(Params(), register(newer).number, force=True)
        until(lambda: server.http.get("/readyz").json()["failed_version"] == "2")
        form = {"data": {"claim": CLAIMS[0]}, "files": {"image": own.photo.read_bytes()}}
        assert server.http.post("/v1/verify", **form).json()["model_version"] == "1"
