"""A server that fails is an error. A real one will not fail on demand, so these use a stand-in."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import torch

from sightcheck.core.errors import InputError, SightcheckError
from sightcheck.core.params import Params
from sightcheck.models import vllm_client
from sightcheck.training.vllm import server as serving
from sightcheck.training.vllm.checks import require_server
from sightcheck.training.vllm.policy import with_sampler
from sightcheck.verifier.policies import make_policy

POLICY = {"kind": "tokens", "picture_size": 512, "tokens": {"max_new_tokens": 2, "lora_rank": 1}}


@pytest.fixture(scope="module")
def own(squares):
    return make_policy(Params().model, Params(policy=POLICY).policy, squares.cache, seed=0)


@pytest.fixture
def stand_in(own, squares, tmp_path, monkeypatch):
    """It repeats one of the trainer's own rollouts, until a test changes it."""
    question = squares.train[0].question
    [rollout] = own.sample([question], 1, torch.Generator().manual_seed(0))[0].rollouts
    slot = own.chat.family.backbone.model.config.image_token_id
    state = SimpleNamespace(
        prompt=[slot if token < 0 else token for token in own.prompts.task(question).prompt.tokens.tolist()],
        tokens=rollout.actions[:, 1].tolist(),
        log_probs=rollout.log_probs.tolist(),
        forced=0.0,
        lora={"max_lora_rank": 8},
        replies={},
        seen=[],
    )

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer({"vllm_config": {"lora_config": state.lora}})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.seen.append((self.path, body, self.headers["Authorization"]))
            probe = "allowed_token_ids" in body
            tokens, log_probs = ([1], [state.forced]) if probe else (state.tokens, state.log_probs)
            choice = {"token_ids": tokens, "logprobs": {"content": [{"logprob": each} for each in log_probs]}}
            self.answer({"prompt_token_ids": state.prompt, "choices": [choice]})

        def answer(self, usual):
            status, reply = state.replies.get(self.path, (200, usual))
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    monkeypatch.setattr(vllm_client, "RETRIES", vllm_client.RETRIES.new(backoff_factor=0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        vllm = {"url": f"http://127.0.0.1:{server.server_port}/v1", "folder": str(tmp_path)}
        params = Params(policy=POLICY, train={"vllm": vllm})

        def sample():
            require_server(params)
            return with_sampler(own, params).sample([question], 1, torch.Generator())

        state.server, state.vllm, state.sample = server, vllm, sample
        yield state
        server.shutdown()
    assert not list(tmp_path.iterdir())


def test_each_round_has_a_new_adapter_and_keeps_both_log_probabilities(stand_in):
    trainers = torch.tensor(stand_in.log_probs)
    stand_in.log_probs = (trainers - 0.25).tolist()
    for _ in range(2):
        [rollout] = stand_in.sample()[0].rollouts
    torch.testing.assert_close(rollout.sampler_log_probs, trainers - 0.25)
    torch.testing.assert_close(rollout.log_probs, trainers, atol=0.1, rtol=0)

    def names(route, key):
        return [body[key] for path, body, _ in stand_in.seen if path == route and key in body]

    loaded = names("/v1/load_lora_adapter", "lora_name")
    assert len(set(loaded)) == 2
    assert loaded == names(vllm_client.CHAT, "model") == names("/v1/unload_lora_adapter", "lora_name")


def test_what_a_killed_run_left_is_removed_and_nothing_else(stand_in, tmp_path):
    left, mine = tmp_path / f"sightcheck-{'0' * 32}", tmp_path / "sightcheck-notes"
    left.mkdir()
    mine.mkdir()
    stand_in.sample()
    assert ("/v1/unload_lora_adapter", {"lora_name": left.name}) in [seen[:2] for seen in stand_in.seen]
    assert list(tmp_path.iterdir()) == [mine]
    mine.rmdir()


def test_no_server_takes_both_full_weights_and_adapters(stand_in):
    full = Params(policy=POLICY | {"tokens": {"weights": "all"}}, train={"vllm": stand_in.vllm})
    with pytest.raises(SightcheckError, match="without --enable-lora"):
        require_server(full)
    stand_in.lora = None
    require_server(full)
    with pytest.raises(SightcheckError, match="Restart it with --enable-lora"):
        stand_in.sample()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"replies": {vllm_client.CHAT: (500, "engine dead")}}, "status 500.*engine dead"),
        ({"replies": {vllm_client.CHAT: (200, {"error": "overloaded"})}}, "no token ids.*overloaded"),
        ({"replies": {"/v1/load_lora_adapter": (404, "")}}, "VLLM_ALLOW_RUNTIME_LORA_UPDATING"),
        ({"replies": {serving.INFO: (404, "")}}, "VLLM_SERVER_DEV_MODE"),
        ({"replies": {"/reset_prefix_cache": (500, "")}}, "reset_prefix_cache gave status 500"),
        ({"replies": {"/reset_encoder_cache": (500, "")}}, "reset_encoder_cache gave status 500"),
        ({"forced": -9.0}, "--logprobs-mode"),
        ({"prompt": [1, 2]}, "not the trainer's"),
        ({"log_probs": [-1.0]}, "a log-probability for each token"),
        ({"tokens": [500], "log_probs": [-1.0]}, "ended an answer at 1 tokens"),
        ({"tokens": [500, 10**6], "log_probs": [-1.0] * 2}, "cannot write"),
        ({"tokens": [500, 501], "log_probs": [-0.1] * 2}, "must serve the weights"),
    ],
)
def test_a_fault_is_an_error_that_names_it(stand_in, fault, message):
    vars(stand_in).update(fault)
    with pytest.raises(SightcheckError, match=message):
        stand_in.sample()


def test_a_server_that_is_down_is_an_error(stand_in):
    stand_in.server.shutdown()
    stand_in.server.server_close()
    with pytest.raises(SightcheckError, match="Is the server up"):
        stand_in.sample()


def test_the_key_reaches_the_server_and_no_message(stand_in, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "hunter2\n")
    stand_in.replies[vllm_client.CHAT] = 401, "bad key hunter2"
    with pytest.raises(SightcheckError, match="VLLM_API_KEY") as refused:
        stand_in.sample()
    assert stand_in.seen[0][2] == "Bearer hunter2"
    assert "hunter2" not in str(refused.value)
    with pytest.raises(InputError, match="VLLM_API_KEY") as refused:
        Params.check({"train": {"vllm": {"url": "http://me:hunter2@127.0.0.1"}}}, str)
    assert "hunter2" not in str(refused.value)


def test_settings_that_it_cannot_serve_are_refused(own):
    vllm = {"url": "http://127.0.0.1:8000"}
    with pytest.raises(InputError, match="cannot run the head"):
        Params.check({"train": {"vllm": vllm}}, str)
    with pytest.raises(InputError, match="picture_size to 512"):
        with_sampler(own, Params(policy=POLICY | {"picture_size": 256}, train={"vllm": vllm}))
