"""A chat model in this process, through transformers' own processor and chat template."""

import re
from collections.abc import Sequence
from typing import Any

import torch
import transformers

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.pictures import Picture, open_picture
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import load_backbone, model_folder
from sightcheck.models.conversation import Completion, Conversation, Message, Schema, as_parts


class LocalModel:
    concurrency = 1

    def __init__(self, name: str, batch_size: int) -> None:
        params = ModelParams(name=name)
        folder = model_folder(params)
        transformers.logging.set_verbosity_error()
        try:
            config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
            self._sees = type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
            loader: Any = _picture_processor(config) if self._sees else transformers.AutoTokenizer
            self._processor = loader.from_pretrained(folder, trust_remote_code=False)
        except (OSError, ValueError, KeyError, ImportError) as error:
            cause = str(error).strip().splitlines()[0]
            raise InputError(f"{name}: not a chat model that loads ({cause})") from None
        if not getattr(self._processor, "chat_template", None):
            raise InputError(f"{name}: it has no chat template. Name the model's Instruct version.")
        backbone = load_backbone(params, self._sees)
        self.batch_size, self.identity = batch_size, {"name": name, "weights": backbone.fingerprint}
        self._name, self._model = name, backbone.model
        self._context = getattr(config.get_text_config(), "max_position_embeddings", None)

        self.tokenizer = self._processor.tokenizer if self._sees else self._processor
        self.tokenizer.padding_side = "left"
        self.tokenizer.pad_token = self.tokenizer.pad_token or self.tokenizer.eos_token
        ends = self._model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        special = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._markup = re.compile("|".join(map(re.escape, special)))
        # SmolVLM would cut each picture into as many as 17 tiles, and 8 pictures would not fit its context.
        if self._sees and hasattr(self._processor.image_processor, "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schema | None = None
    ) -> list[Completion]:
        completions = []
        for start in range(0, len(conversations), self.batch_size):
            try:
                completions += self._generate(conversations[start : start + self.batch_size], max_tokens)
            except torch.OutOfMemoryError:
                raise SampleError(f"{self._name}: the GPU ran out of memory.") from None
        return completions

    def first_logits(self, conversations: Sequence[Conversation]) -> torch.Tensor:
        """Of each reply's first token, in one batch. A model that can think is told not to."""
        inputs = self._inputs(conversations, 1, enable_thinking=False)
        logits: torch.Tensor = self._greedy(
            inputs, 1, output_logits=True, return_dict_in_generate=True
        ).logits[0]
        return logits

    def _generate(self, conversations: Sequence[Conversation], max_tokens: int) -> list[Completion]:
        inputs = self._inputs(conversations, max_tokens)
        replies = self._greedy(inputs, max_tokens)[:, inputs["input_ids"].shape[1] :]
        return list(map(self._completion, replies.tolist(), inputs["attention_mask"].sum(dim=1).tolist()))

    def _inputs(self, conversations: Sequence[Conversation], max_tokens: int, **template: Any) -> Any:
        inputs = self._processor.apply_chat_template(
            [[self._as_json(message) for message in conversation] for conversation in conversations],
            add_generation_prompt=True,
            tokenize=True,
            return_dict=True,
            return_tensors="pt",
            **({"processor_kwargs": {"padding": True}} if self._sees else {"padding": True}),
            **template,
        ).to(self._model.device)
        width = inputs["input_ids"].shape[1]
        if self._context and width + max_tokens > self._context:
            raise SampleError(
                f"{self._name} reads {self._context:,} tokens, but the prompt has {width:,} "
                f"and the answer may take {max_tokens:,}."
            )
        return inputs

    @torch.no_grad()
    def _greedy(self, inputs: Any, max_tokens: int, **options: Any) -> Any:
        return self._model.generate(
            **(inputs.to(self._model.dtype) if self._sees else inputs),
            max_new_tokens=max_tokens,
            do_sample=False,
            num_beams=1,
            repetition_penalty=1.0,  # some models ship one, and it would count the padding
            eos_token_id=sorted(self._ends),
            pad_token_id=self.tokenizer.pad_token_id,
            **options,
        )

    def _completion(self, tokens: list[int], prompt_tokens: int) -> Completion:
        end = next((index for index, token in enumerate(tokens) if token in self._ends), None)
        text = self.tokenizer.decode(tokens[:end], skip_special_tokens=True)
        return Completion(text, end is None, prompt_tokens, len(tokens) if end is None else end + 1)

    def _as_json(self, message: Message) -> dict[str, Any]:
        def show(picture: Picture) -> dict[str, Any]:
            return {"type": "image", "image": open_picture(picture)}

        parts = [self._plain(part) if isinstance(part, str) else part for part in message.parts]
        message = Message(message.role, parts)
        if not self._sees and message.only_text is None:
            raise InputError(f"{self._name} reads only text, and was given a picture. Name a vision model.")
        return {"role": message.role, "content": as_parts(message, show) if self._sees else message.only_text}

    def _plain(self, text: str) -> str:
        """A space inside each special token, so that text cannot pose as a picture or end a turn.

        SmolVLM's processor fails under transformers' own `sanitize_control_tokens`.
        """
        text = text.encode(errors="replace").decode()  # half an emoji would crash the tokenizer
        return self._markup.sub(lambda found: f"{found[0][:1]} {found[0][1:]}", text)


def _picture_processor(config: Any) -> Any:
    """The model's processor class without its video part, which in Qwen-VL would need torchvision."""
    whole: Any = transformers.PROCESSOR_MAPPING[type(config)]
    *others, last = whole.get_attributes()
    if last != "video_processor":
        return whole
    return type(whole.__name__, (whole,), {"get_attributes": classmethod(lambda _: others)})
