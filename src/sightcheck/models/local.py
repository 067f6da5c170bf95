"""A chat model in this process, asked through its own chat template."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import torch
import transformers

from sightcheck.core.errors import InputError, SampleError
from sightcheck.core.pictures import Picture
from sightcheck.core.safe_text import encodable
from sightcheck.core.sections.policy import ModelParams
from sightcheck.models.backbone import load_backbone, model_folder
from sightcheck.models.constraint import ConstrainedReply, Grammars
from sightcheck.models.conversation import (
    Completion,
    Conversation,
    Message,
    Schema,
    Schemas,
    as_parts,
    each_schema,
)
from sightcheck.models.engines import FamilyEngine, Templated, TransformersEngine
from sightcheck.models.families.known import FAMILIES, family_of
from sightcheck.models.replies import FreeReply, Reply
from sightcheck.models.yes_no import first_token_chances


class LocalModel:
    concurrency = 1  # one full batch keeps it busy, though any number of threads may call it

    def __init__(self, name: str, batch_size: int, picture_size: int | None, disk_cache: bool) -> None:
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
        self._name, self._text_config = name, config.get_text_config()

        self.tokenizer = (
            backbone.tokenizer
        )  # not the processor's, whose padding another thread may be setting
        ends = backbone.model.generation_config.eos_token_id
        self._ends = sorted(
            {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        )
        special = [token.content for token in self.tokenizer.added_tokens_decoder.values() if token.special]
        self._markup = re.compile("|".join(map(re.escape, special)))

        self._engine: FamilyEngine | TransformersEngine
        check_room = partial(_check_room, name, getattr(self._text_config, "max_position_embeddings", None))
        if config.model_type in FAMILIES:
            family = family_of(backbone)
            size, side = family.follow(self._processor.image_processor), family.pixels_per_token
            if picture_size:
                size = min(size, max(picture_size // side, 1) * side)
            self._engine = FamilyEngine(family, size, disk_cache, batch_size, check_room)
            self._opening = family.markup.reply_space
        else:
            self._engine = TransformersEngine(
                backbone.model, self._processor, self._ends, picture_size, check_room
            )
            self._opening = ""
        if picture_size:
            self.identity["picture_size"] = str(picture_size)

    def complete(
        self, conversations: Sequence[Conversation], max_tokens: int, schema: Schemas = None
    ) -> list[Completion]:
        asked = list(zip(conversations, each_schema(schema, len(conversations)), strict=True))
        completions = []
        for start in range(0, len(asked), self.batch_size):
            batch = asked[start : start + self.batch_size]
            prompts = [self._templated(conversation, may_think=not form) for conversation, form in batch]
            replies = [self._reply(form, max_tokens) for _, form in batch]
            try:
                counts = self._engine.write(prompts, replies, max_tokens)
            except torch.OutOfMemoryError:
                raise SampleError(f"{self._name}: the GPU ran out of memory.") from None
            for reply, (read, seen) in zip(replies, counts, strict=True):
                completions.append(Completion(reply.text, reply.cut_off, read, len(reply.tokens), seen))
        return completions

    def chance_of_yes(self, conversations: Sequence[Conversation]) -> list[tuple[float, Completion]]:
        prompts = [self._templated(conversation, may_think=False) for conversation in conversations]
        counts: dict[Templated, tuple[int, int]] = {}

        def first_logits(batch: Sequence[Templated]) -> torch.Tensor:
            logits, sizes = self._engine.first_logits(batch)
            counts.update(zip(batch, sizes, strict=True))
            return logits

        chances = first_token_chances(self._name, first_logits, self.tokenizer, self.batch_size, prompts)
        return [
            (chance, Completion("Yes" if chance > 0.5 else "No", False, read, 1, seen))
            for chance, (read, seen) in zip(chances, map(counts.__getitem__, prompts), strict=True)
        ]

    def _reply(self, schema: Schema | None, max_tokens: int) -> Reply:
        if schema:
            return ConstrainedReply(self._grammars, schema, max_tokens)
        return FreeReply(self.tokenizer, self._ends, max_tokens)

    @cached_property
    def _grammars(self) -> Grammars:
        return Grammars(self.tokenizer, self._text_config.vocab_size, self._ends, self._opening)

    def _templated(self, conversation: Conversation, may_think: bool) -> Templated:
        pictures = [part for message in conversation for part in message.parts if not isinstance(part, str)]
        if pictures and not self._sees:
            raise InputError(f"{self._name} reads only text, and was given a picture. Name a vision model.")
        text = self._processor.apply_chat_template(
            [self._as_json(message) for message in conversation],
            add_generation_prompt=True,
            tokenize=False,
            **({} if may_think else {"enable_thinking": False}),
        )
        return Templated(text, pictures)

    def _as_json(self, message: Message) -> dict[str, Any]:
        # Texts that follow each other are joined first, since a special token could span two.
        parts: list[str | Picture] = []
        for is_text, group in groupby(message.parts, lambda part: isinstance(part, str)):
            run = list(group)
            parts += [self._plain("".join(map(str, run)))] if is_text else run
        message = Message(message.role, parts)
        content = as_parts(message, lambda _: {"type": "image"}) if self._sees else message.only_text
        return {"role": message.role, "content": content}

    def _plain(self, text: str) -> str:
        """A space inside each special token, so that text cannot pose as a picture or end a turn.

        SmolVLM's processor fails under transformers' own `sanitize_control_tokens`.
        """
        return self._markup.sub(lambda found: f"{found[0][:1]} {found[0][1:]}", encodable(text))


def _picture_processor(config: Any) -> Any:
    """The model's processor class without its video part, which in Qwen-VL would need torchvision."""
    whole: Any = transformers.PROCESSOR_MAPPING[type(config)]
    *others, last = whole.get_attributes()
    if last != "video_processor":
        return whole
    return type(whole.__name__, (whole,), {"get_attributes": classmethod(lambda _: others)})


def _check_room(name: str, context: int | None, prompt_tokens: int, max_tokens: int) -> None:
    if context and prompt_tokens + max_tokens > context:
        raise SampleError(
            f"{name} reads {context:,} tokens, but the prompt has {prompt_tokens:,} "
            f"and the answer may take {max_tokens:,}."
        )
