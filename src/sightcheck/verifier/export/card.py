"""The model card. Its prompts come from the policy itself, so they are those that training used."""

import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from sightcheck.core.samples import Question
from sightcheck.verifier.export.vision_size import exported_size
from sightcheck.verifier.saving import Description
from sightcheck.verifier.tokens.policy import TokensPolicy

CLAIM = "CLAIM"


def model_card(policy: TokensPolicy, description: Description) -> str:
    params, chat = description.policy, policy.chat
    local = Path(name := description.model.name).is_dir()

    def prompt(pictures: int) -> str:
        question = Question((Image.new("RGB", (1, 1)),) * pictures, CLAIM)
        return chat.family.markup.written(pictures, *policy.prompts.wording(question))

    templates = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["python"] = repr
    return templates.get_template("card.md.jinja").render(
        params=params,
        # A card gets published, and a folder's path is nobody else's business. Its name must be no markup.
        base=re.sub(r"[^\w .-]", "_", Path(name).name) if local else name,
        revision=None if local else description.model.revision,
        one=prompt(1),
        two=prompt(2),
        opening=chat.text(policy.prompts.opening),
        units=f"from 0 to {params.tokens.frame}" if params.tokens.frame else chat.family.units,
        vllm_runs=exported_size(chat.family.backbone.model, params.picture_size)
        in (None, params.picture_size),
        settings=chat.family.processor_settings(params.picture_size),
    )
