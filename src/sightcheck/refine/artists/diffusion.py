"""A generator and editor that runs a diffusers pipeline in this process."""

import itertools
from threading import Lock
from typing import Any

import torch
from PIL import Image

from sightcheck.core.errors import SampleError
from sightcheck.core.progress import say, track
from sightcheck.core.regions import Box
from sightcheck.refine.artists import pipelines
from sightcheck.refine.artists.drawing import Drawing, Size, inpainting_prompt, size_text
from sightcheck.refine.artists.refusal import Refusal
from sightcheck.refine.artists.window import Window

SIDE_MULTIPLE = 32  # what every family's autoencoder and patches divide
SAFETY_FLAGS = ("nsfw_content_detected", "nsfw_detected")  # the second is DeepFloyd's
WHOLE_STRENGTH = 0.6  # with no region, an inpainter at full strength would keep nothing of the picture


class Diffusion:
    def __init__(self, name: str, drawing: Drawing) -> None:
        pipeline, identity = pipelines.load_pipeline(name)
        self.identity = identity | {"pipeline": type(pipeline).__name__} | drawing.identity
        self.generator, self.editor = pipelines.as_generator(pipeline), pipelines.as_editor(pipeline)
        self._name, self._drawing = name, drawing
        self._own_size = (pipelines.own_side(pipeline),) * 2
        self._turn = Lock()  # the scheduler keeps a run's state
        self._last_cut = ""

    def generate(self, prompt: str, seed: int) -> Image.Image:
        if self.generator is None:
            advice = "Start from a picture with --image, or name it as --editor beside another --model."
            raise SampleError(f"{self._name} only edits. {advice}", stops_run=True)
        if self._drawing.size is None:
            return self._run(self.generator, prompt, self._own_size, seed)
        width, height = self._drawing.size
        spare_x, spare_y = -width % SIDE_MULTIPLE, -height % SIDE_MULTIPLE
        picture = self._run(self.generator, prompt, (width + spare_x, height + spare_y), seed)
        return picture.crop((spare_x // 2, spare_y // 2, spare_x // 2 + width, spare_y // 2 + height))

    def edit(
        self, picture: Image.Image, instruction: str, region: Box | None, seed: int, outcome: str = ""
    ) -> Image.Image:
        if self.editor is None:
            raise SampleError(f"{self._name} cannot edit. Name a model that can with --editor.", True)
        masked = "mask_image" in pipelines.parameters(self.editor)
        obeys = pipelines.follows_instructions(self.editor)
        window = Window(picture, region, [self._own_size], close=not masked)
        # Several inpainters default to a strength that leaves the wrong object showing through.
        fully = region or obeys or self._drawing.steps == 1
        edited = self._run(
            self.editor,
            instruction if obeys else inpainting_prompt(instruction, outcome),
            window.size,
            seed,
            image=window.view(),
            mask_image=window.mask(),
            strength=1.0 if fully else WHOLE_STRENGTH,
        )
        return window.put_back(edited)

    def _run(self, pipeline: Any, prompt: str, size: Size, seed: int, **inputs: Any) -> Image.Image:
        takes = pipelines.parameters(pipeline)
        steps = track(itertools.count(), f"Steps of {self._name}")

        def count_step(_pipeline: Any, _step: int, _time: Any, tensors: dict[str, Any]) -> dict[str, Any]:
            next(steps)
            return tensors

        offered = inputs | self._drawing.sampling
        offered |= {"prompt": prompt, "width": size[0], "height": size[1], "callback_on_step_end": count_step}
        offered |= {"max_area": size[0] * size[1], "_auto_resize": False}  # or Kontext picks its own size
        if (true_guidance := takes.get("true_cfg_scale")) and true_guidance.default > 1:
            # Qwen's guidance has another name, and is silently off without a negative prompt.
            offered["true_cfg_scale"] = offered.pop("guidance_scale", true_guidance.default)
            offered["negative_prompt"] = " "
        # On the CPU, so that a seed gives the same noise on any device.
        offered["generator"] = torch.Generator().manual_seed(seed % 2**63)
        pipeline.set_progress_bar_config(disable=True)
        with self._turn:
            try:
                self._say_if_cut(pipeline, prompt)
                output = pipeline(**{name: value for name, value in offered.items() if name in takes})
                picture = output.images[0].convert("RGB")
            except Exception as error:  # such as no memory, or a pipeline that needs other inputs
                raise SampleError(f"{self._name} failed: {pipelines.first_line(error)}", True) from error
        if any(any(getattr(output, name, None) or ()) for name in SAFETY_FLAGS):
            raise Refusal(f"{self._name}: its safety checker withheld the picture.")
        if picture.size != size:
            raise SampleError(f"{self._name} drew {size_text(picture.size)}, not {size_text(size)}.", True)
        if picture.getbbox() is None:
            raise SampleError(f"{self._name} drew only black, as a model does when its numbers overflow.")
        return picture

    def _say_if_cut(self, pipeline: Any, prompt: str) -> None:
        """Of several text encoders, the last reads furthest."""
        tokenizers = [getattr(pipeline, f"tokenizer{suffix}", None) for suffix in ("_3", "_2", "")]
        tokenizer = next((one for one in tokenizers if hasattr(one, "model_max_length")), None)
        if tokenizer is None or prompt == self._last_cut:
            return
        stated = pipelines.parameters(pipeline).get("max_sequence_length")
        is_clip = type(tokenizer).__name__.startswith("CLIP")  # whose limit no argument lifts
        limit = (stated and not is_clip and stated.default) or tokenizer.model_max_length
        tokens = tokenizer(prompt).input_ids
        if len(tokens) > limit:
            self._last_cut = prompt
            lost = tokenizer.decode(tokens[limit - 1 :], skip_special_tokens=True)  # one place ends the text
            say(f"{self._name} reads {limit} of the prompt's {len(tokens)} tokens. It misses: {lost[:200]!r}")
