"""Scripted servers of the chat and images APIs."""

import base64
import email.policy
import io
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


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


@pytest.fixture
def form_server(chat_server):
    """Starts a server like `chat_server`'s, whose requests may be forms with pictures."""
    return lambda reply: chat_server(reply, ImagesHandler)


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
