import base64
import email.policy
import io
import json
import os
import random
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch
from urllib.request import urlopen

import pytest
from hypothesis import settings

import sightcheck  # noqa: F401  (switches telemetry off before any test imports a library)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Tests must never write to the tracking server of whoever runs them.
os.environ.pop("MLFLOW_TRACKING_URI", None)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Two halves of about equal length. The command line's tests share a workspace, so they stay together."""
    for item in items:
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        half = "commands" if folder == "cli" or item.path.name == "test_story.py" else "library"
        item.add_marker(pytest.mark.xdist_group(half))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("PyTorch finds no GPU")
        torch.backends.cudnn.allow_tf32 = False  # or float32 convolutions would not match the CPU's


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public sample data."""
    folder = os.environ.get("SIGHTCHECK_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("SIGHTCHECK_TEST_DATA does not name the folder of public sample data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def squares(tmp_path_factory):
    """A task that the head learns in seconds: a red or blue square a picture, and a claim of each colour."""
    from PIL import Image, ImageDraw

    from sightcheck.core.params import Params
    from sightcheck.core.regions import Box, in_pixels
    from sightcheck.core.samples import Sample

    folder, chance, samples = tmp_path_factory.mktemp("squares"), random.Random(0), []
    for index in range(40):
        colour, x, y = ("red", "blue")[index % 2], chance.uniform(0, 0.55), chance.uniform(0, 0.55)
        box, path = Box(x, y, x + 0.45, y + 0.45), folder / f"{index}.png"
        picture = Image.new("RGB", (64, 64), "white")
        ImageDraw.Draw(picture).rectangle(in_pixels(box, picture.size), fill=colour)
        picture.save(path)
        for said in ("red", "blue"):
            about = {"group": str(index), "kind": "colour", "source": "generated", "subject": (box,)}
            errors = () if said == colour else (box,)
            samples.append(
                Sample(f"{index}-{said}", (path,), f"The square is {said}.", not errors, errors, **about)
            )
    params = Params(
        policy={"picture_size": 64, "max_regions": 1, "head": {"width": 16}},
        warmup={"steps": 12, "batch_size": 16, "checkpoints": 3},
        train={"steps": 12, "batch_size": 16, "checkpoints": 3, "learning_rate": 2e-3},
    )
    return SimpleNamespace(train=samples[:56], val=samples[56:], params=params, cache=folder / "cache")


@pytest.fixture(scope="session")
def tiny_verifiers(squares, tmp_path_factory):
    """Saved verifiers' folders: `poor` is untrained, `good` draws its boxes too small, `better` is right.

    `samples` is a folder of samples, whose test split is `squares.val`. None of the three has seen those.
    """
    from dataclasses import replace
    from statistics import fmean

    import torch

    from sightcheck.core.sample_files import write_samples
    from sightcheck.verifier import saving
    from sightcheck.verifier.policies import make_policy

    root, params, chance = tmp_path_factory.mktemp("verifiers"), squares.params, random.Random(0)
    train, val = squares.train[:48], squares.train[48:]
    for split, samples in {"train": train, "val": val, "test": squares.val}.items():
        write_samples(root / "samples" / f"{split}.parquet", samples)

    def shrunk(boxes):
        return tuple(
            replace(b, x0=b.x0 + 0.06, y0=b.y0 + 0.06, x1=b.x1 - 0.06, y1=b.y1 - 0.06) for b in boxes
        )

    small = [replace(one, boxes=shrunk(one.boxes), subject=shrunk(one.subject)) for one in train]
    policy = make_policy(params.model, params.policy, squares.cache, seed=0)
    policy.start(train)
    optimiser = torch.optim.Adam(policy.network.parameters(), lr=2e-3)

    def learn(lessons):
        """Until they are known, since the step at which the colours dawn on it differs between CPUs."""
        for _ in range(100):
            for _ in range(20):
                optimiser.zero_grad()
                policy.supervised_loss(chance.sample(lessons, 16)).backward()
                optimiser.step()
            pairs = list(zip(lessons, policy.answer([one.question for one in lessons]), strict=True))
            sure = all(answer.ok == one.label and abs(answer.log_odds) > 1.5 for one, answer in pairs)
            if sure and fmean(one.error_iou(False, a.regions) for one, a in pairs if one.boxes) > 0.82:
                return
        pytest.fail("The head did not learn the squares.")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(saving, "SELF_RELIANT_ACCURACY", 0)  # asking the base model is slow
        for name, lessons in (("poor", None), ("better", train), ("good", small)):
            if lessons:
                learn(lessons)
            saving.save_verifier(root / name, policy, params.model, params.policy, train, val, squares.cache)
    return SimpleNamespace(**{folder.name: folder for folder in root.iterdir()})


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """MLflow takes seconds to make its tables."""
    from mlflow import MlflowClient

    path = tmp_path_factory.mktemp("store") / "mlflow.db"
    MlflowClient(f"sqlite:///{path}").search_registered_models()
    return path


@pytest.fixture
def registry(empty_store, tmp_path, monkeypatch):
    """An empty MLflow store and download cache, for this process and its children. It gives the address."""
    import mlflow

    uri = f"sqlite:///{shutil.copy(empty_store, tmp_path / 'registry.db')}"
    monkeypatch.chdir(tmp_path)  # artifacts go to ./mlruns
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    yield uri
    mlflow.set_tracking_uri(None)
    os.environ.pop("MLFLOW_EXPERIMENT_ID", None)


@pytest.fixture(scope="session")
def serving():
    """`with serving(model) as server:` runs the service on a free port, in this process."""
    import httpx

    from sightcheck.server.app import create_app
    from sightcheck.server.limits import Limits
    from sightcheck.server.listening import Listener, bind, url_of
    from sightcheck.server.running import open_service

    @contextmanager
    def run(model, token=None, base_url=None, navigation_only=False, **limits):
        with (
            bind("127.0.0.1", 0, token) as bound,
            open_service(
                model and str(model), base_url, Limits(**limits), 0.05, verifies=not navigation_only
            ) as service,
            httpx.Client(base_url=url_of(bound), timeout=120, trust_env=False) as http,
        ):
            ready = threading.Event()
            listener = Listener(create_app(service, token), ready.set)
            thread = threading.Thread(target=listener.run, args=([bound],), daemon=True)
            thread.start()
            assert ready.wait(120)
            try:
                yield SimpleNamespace(url=url_of(bound), http=http, service=service)
            finally:
                listener.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="session")
def until():
    """Waits for a condition to hold, and gives its value. A long wait asks less often."""

    def wait(condition):
        started = time.monotonic()
        while not (value := condition()):
            waited = time.monotonic() - started
            assert waited < 900, "it never came to hold"
            time.sleep(min(0.02 + waited / 10, 1))
        return value

    return wait


@pytest.fixture(scope="session")
def teach():
    """Supervised steps on a few samples."""
    import torch

    def run(policy, samples, steps, rate=1e-2):
        optimiser = torch.optim.Adam(policy.weights().values(), rate)
        for _ in range(steps):
            optimiser.zero_grad()
            policy.supervised_loss(samples).backward()
            optimiser.step()

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


class ChatHandler(BaseHTTPRequestHandler):
    def parse(self, content):
        return json.loads(content)

    def do_POST(self):
        request = self.parse(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.arrivals.append(
            SimpleNamespace(at=time.monotonic(), path=self.path, headers=self.headers)
        )
        reply = self.server.reply(request)
        if reply is None:
            return
        if isinstance(reply, str):
            choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
            reply = 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}, {}
        status, body, headers = reply
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(ConnectionError):  # the client may have given up, or been killed
            self.send_response_only(status)
            for name, value in ({"Content-Length": len(body)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def chat_server():
    """Starts an OpenAI-compatible server that keeps its `requests`.

    `reply(request)` gives the answer's text, or (status, body, headers), or None to drop the connection.
    """
    servers = []

    def start(reply, handler=ChatHandler):
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        server.socket.listen(128)
        server.reply, server.requests, server.arrivals = reply, [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


class ImagesHandler(ChatHandler):
    """A request is its fields, with `route` and `form`. A file is its `picture`, `type` and `bytes`."""

    def parse(self, content):
        from PIL import Image

        kind = self.headers["Content-Type"]
        request = {"route": self.path, "form": kind.startswith("multipart/form-data")}
        if not request["form"]:
            return request | json.loads(content)
        message = f"Content-Type: {kind}\r\n\r\n".encode() + content
        for part in email.message_from_bytes(message, policy=email.policy.HTTP).iter_parts():
            name, data = part.get_param("name", header="Content-Disposition"), part.get_payload(decode=True)
            if part.get_filename():
                picture = Image.open(io.BytesIO(data))
                request[name] = SimpleNamespace(
                    picture=picture, type=part.get_content_type(), bytes=len(data)
                )
            else:
                request[name] = data.decode()
        return request


def images_fault(request):
    """Why OpenAI's reference refuses a request, if it does. Other models have vLLM-Omni's rules."""
    model, image, mask = request["model"], request.get("image"), request.get("mask")
    editing = request["route"] == "/v1/images/edits"
    known = {"route", "form", "model", "prompt", "n", "size", "quality", "user"}
    known |= {"image", "mask"} if editing else set()
    if model.startswith("gpt-image-1"):
        known |= {"input_fidelity"} if editing and "mini" not in model else set()
        sizes, longest = ("1024x1024", "1536x1024", "1024x1536", "auto"), 32_000
    elif model == "dall-e-2":
        known |= {"response_format"}
        sizes, longest = ("256x256", "512x512", "1024x1024"), 1000
    else:
        known |= {"response_format", "seed", "num_inference_steps", "guidance_scale"}
        sizes, longest = (request["size"],), 32_000
    if unknown := sorted(set(request) - known):
        return f"Unknown parameter: '{unknown[0]}'."
    if request["form"] != editing or editing != bool(image):
        return "An edit is a form with an image. A generation is JSON."
    if request["size"] not in sizes or not 0 < len(request["prompt"]) <= longest:
        return "Invalid size or prompt."
    if any(file and (file.type, file.picture.format) != ("image/png", "PNG") for file in (image, mask)):
        return "Unsupported mimetype."
    if mask and (
        mask.picture.size != image.picture.size or "A" not in mask.picture.mode or mask.bytes >= 4e6
    ):
        return "The mask must have the image's size and an alpha channel, and be under 4 MB."
    if editing and model == "dall-e-2":
        square = image.picture.width == image.picture.height
        if not (square and mask and image.picture.mode == "RGBA" and image.bytes < 4e6):
            return "The image must be square RGBA under 4 MB, with transparency or a mask."


@pytest.fixture(scope="module")
def images_server(chat_server):
    """Starts a server of the images API, which validates requests and repaints a mask's clear pixels.

    `paint(request)` gives a colour, a picture, or (status, body, headers) to send instead.
    """
    from PIL import Image

    def start(paint=lambda request: "red"):
        def reply(request):
            if request["route"] not in ("/v1/images/generations", "/v1/images/edits"):
                return 404, {"error": {"message": "Invalid URL"}}, {}
            if fault := images_fault(request):
                return 400, {"error": {"message": fault, "type": "invalid_request_error"}}, {}
            if isinstance(picture := paint(request), tuple):
                return picture
            if isinstance(picture, str):
                picture = Image.new("RGB", tuple(map(int, request["size"].split("x"))), picture)
            if "mask" in request and picture.size == request["mask"].picture.size:
                kept = request["mask"].picture.getchannel("A").point(lambda alpha: 255 * (alpha > 0))
                picture = Image.composite(request["image"].picture.convert("RGB"), picture, kept)
            if request["model"] == "dall-e-2" and request.get("response_format") != "b64_json":
                return 200, {"created": 0, "data": [{"url": f"{server.url}/picture.png"}]}, {}
            picture.save(file := io.BytesIO(), "PNG", compress_level=1)
            return 200, {"created": 0, "data": [{"b64_json": base64.b64encode(file.getvalue()).decode()}]}, {}

        server = chat_server(reply, ImagesHandler)
        return server

    return start


@pytest.fixture(scope="session")
def control_plane(shared_data, tmp_path_factory):
    """A real API server with KubeRay's CRDs and the shipped namespace and RBAC. Nothing acts on objects.

    `account` and `admin` are the kubeconfigs of the shipped service account and of `kubectl`.
    """
    script, folder = shared_data.parent / "tools/k8s-control-plane.sh", tmp_path_factory.mktemp("kubernetes")
    if not script.is_file() or not shutil.which("micromamba"):
        pytest.skip("the control plane needs tools/k8s-control-plane.sh beside the test data, and micromamba")
    admin, account, base = folder / "kubeconfig", folder / "account", Path(__file__).parents[1] / "k8s/base"

    def kubectl(*arguments, input=None, check=True):
        options = [f"--kubeconfig={admin}", f"--cache-dir={folder / 'cache'}", "--namespace=sightcheck"]
        command = [folder / "bin/kubectl", *options, *arguments]
        done = subprocess.run(command, input=input, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    subprocess.run(["bash", script, "start", folder], check=True)
    try:
        kubectl("apply", "-f", base / "namespace.yaml", "-f", base / "rbac.yaml")
        settings = json.loads(kubectl("config", "view", "--raw", "-o", "json").stdout)
        settings["users"][0]["user"] = {"token": kubectl("create", "token", "sightcheck").stdout.strip()}
        account.write_text(json.dumps(settings))
        yield SimpleNamespace(
            admin=admin, account=account, namespace="sightcheck", kubectl=kubectl, folder=folder
        )
    finally:
        subprocess.run(["bash", script, "stop", folder], check=True)


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    """MinIO on loopback, with an empty `bucket`. `environment` points any S3 client at it, and no further."""
    tools = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sightcheck-tools/bin"
    if not (minio := shutil.which("minio") or shutil.which("minio", path=tools)):
        pytest.skip("minio is not installed")
    import boto3

    folder, key, secret = tmp_path_factory.mktemp("minio"), "tester", os.urandom(16).hex()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    url = f"http://{address}"
    settings = {"ROOT_USER": key, "ROOT_PASSWORD": secret, "UPDATE": "off", "BROWSER": "off"}
    variables = {"HOME": str(folder)} | {f"MINIO_{name}": value for name, value in settings.items()}
    environment = {
        "AWS_ENDPOINT_URL": url,
        "AWS_ACCESS_KEY_ID": key,
        "AWS_SECRET_ACCESS_KEY": secret,
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    command = [minio, "server", "--quiet", "--address", address, folder / "data"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL) as server:
        try:
            while True:
                assert server.poll() is None, "minio did not start"
                with suppress(OSError), urlopen(f"{url}/minio/health/cluster"):
                    break
                time.sleep(0.1)
            with patch.dict(os.environ, environment):
                client = boto3.Session().client("s3")
            client.create_bucket(Bucket="bucket")
            yield SimpleNamespace(url=url, bucket="bucket", environment=environment, client=client)
        finally:
            server.kill()


@pytest.fixture
def bridge_eqa(tmp_path):
    """Two bridges in BridgeEQA's released layout, and six predictions whose scores are worked by hand."""
    import sqlite3
    from contextlib import closing

    from PIL import Image

    root = tmp_path / "BridgeEQA_2025"
    questions = [
        (1, "A", "What is the overall state of the deck?", "It has failed.", ["a1.png", "a2.png"], 0),
        (2, "A", "Where is the rust?", "On the girder.", ["a3.png"], 6),
        (3, "A", "Compare the piers.", "One is cracked.", ["a4.png", "a5.png", "a6.png"], None),
        (4, "B", "Where is the spalling?", "On the cap.", ["b1.png"], 5),
        (5, "B", "Is the bridge open?", "It is closed.", [], 1),
        (6, "B", "How does the leak affect the bearing?", "It rusts.", ["b2.png", "b3.png"], 7),
    ]
    for bridge, count in (("A", 6), ("B", 4)):
        (folder := root / bridge / "images").mkdir(parents=True)
        names = [f"{bridge.lower()}{number}.png" for number in range(1, count + 1)]
        for number, name in enumerate(names):
            Image.new("RGB", (32, 32), (40 * number, 30 * count, 0)).save(folder / name)
        subjects = ["deck", "a photo that is gone", "road", "rust on a girder", "pier", "column", "footing"]
        edges = [{"connected_to": "nowhere.png", "description_of_connection": "next to"}]
        nodes = [
            {"image_name": name, "central_focus": subject, "image_description": subject, "edges": edges}
            for name, subject in zip([names[0], "gone.png", *names[1:]], subjects, strict=False)
        ]
        (root / bridge / "scene_graph.json").write_text(json.dumps({"nodes": nodes}))
        pairs = [
            {"question": asked, "answer": answer, "reference_images": photos}
            | {"condition_rating": None if rating is None else {"score": rating}}
            for _, own, asked, answer, photos, rating in questions
            if own == bridge
        ]
        (root / bridge / "qa_pairs.json").write_text(json.dumps(pairs))
    columns = "id INTEGER, bridge, question, answer, reference_images, condition_rating INTEGER"
    with closing(sqlite3.connect(root / "test.db")) as database, database:
        database.execute(f"CREATE TABLE test ({columns})")
        rows = [(*row[:4], json.dumps(row[4]), row[5]) for row in questions]
        database.executemany("INSERT INTO test VALUES (?, ?, ?, ?, ?, ?)", rows)
    given = [
        ("Failed.", ["a1.png", "a1.png", "images\\A1.PNG", "a3.png"], {"score": 0}),
        ("On a beam.", ["Node 3"], 7),
        ("Both are sound.", ["a4.png", "ghost.png", "a1.png", "a2.png"], 5),
        ("", None, None),
        ("Closed.", [], 0),
        ("Badly.", ["b3.png", "b2.png"], {"score": 3}),
    ]
    lines = [
        json.dumps({"id": id, "answer": answer, "reference_images": cited, "condition_rating": rating})
        for id, (answer, cited, rating) in enumerate(given, start=1)
    ]
    (predictions := tmp_path / "answers.jsonl").write_text("\n".join(lines))
    return SimpleNamespace(root=root, predictions=predictions)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder of three photos, with a cache of this test's own."""
    from PIL import Image

    monkeypatch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (folder := tmp_path / "site").mkdir()
    for colour in ("red", "blue", "grey"):
        Image.new("RGB", (64, 48), colour).save(folder / f"{colour}.png")
    return folder


@pytest.fixture
def surveyor(chat_server):
    """An endpoint that describes photos, looks at red.png, and cites it with a rating of 0.

    `before(request)` runs first, and what it gives is the reply.
    """

    def reply(request):
        if instead := server.before(request):
            return instead
        text = json.dumps(request["messages"])
        if "close_up" in text:
            return '{"subject": "pier", "scene": "A pier."}'
        step = {"action": "REASON", "photo": "red.png"}
        if "Turn 1 of" not in text:
            cited = [{"photo": "red.png", "shows": "a blue square"}]
            step = {"action": "RESPOND", "answer": "<b>Cracked</b>\x1b.", "citations": cited, "rating": 0}
        return json.dumps({"notes": "", "step": step})

    server = chat_server(reply)
    server.before = lambda request: None
    return server


@pytest.fixture
def form_server(chat_server):
    """Starts a server like `chat_server`'s, whose requests may be forms with pictures."""
    return lambda reply: chat_server(reply, ImagesHandler)
