"""What a request may ask of a refinement."""

from typing import cast

from fastapi import Request
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sightcheck.core.errors import InputError
from sightcheck.core.pictures import Upload, check_picture
from sightcheck.refine.casting import artists_for
from sightcheck.refine.loop import DEFAULT_ROUNDS, DEFAULT_STRATEGY, check_request
from sightcheck.refine.trace import Strategy
from sightcheck.refine.world import Painter
from sightcheck.server.decoding import decoding
from sightcheck.server.errors import body_fault
from sightcheck.server.limits import Limits
from sightcheck.server.refining.makers import Makers
from sightcheck.server.schemas import Encoded
from sightcheck.server.uploads import admit_pictures, is_form, read_file, read_json_body


class Order(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompt: str
    image: Encoded | None = Field(None, description="The picture to repair; without it, one is generated")
    strategy: Strategy = cast(Strategy, DEFAULT_STRATEGY)
    rounds: int | None = Field(None, description="Calls of the image model after the first picture")
    seed: int = 0

    @property
    def picture(self) -> Upload | None:
        return None if self.image is None else Upload("The picture", self.image)

    def budget(self, limits: Limits) -> int:
        return min(DEFAULT_ROUNDS, limits.rounds) if self.rounds is None else self.rounds


ORDER_JSON = Order.model_json_schema()
ORDER_FORM = ORDER_JSON | {
    "properties": ORDER_JSON["properties"] | {"image": {"type": "string", "format": "binary"}}
}


async def read_order(request: Request, limits: Limits, makers: Makers) -> Order:
    if is_form(request):
        order = await _from_form(request, limits)
    else:
        order = await read_json_body(request, Order, limits)
    await decoding(_admit, order, limits)
    await decoding(_require_drawable, order, makers)
    return order


async def _from_form(request: Request, limits: Limits) -> Order:
    async with request.form(max_part_size=limits.bytes) as form:
        if repeated := [name for name in Order.model_fields if len(form.getlist(name)) > 1]:
            raise InputError(f"{repeated[0]}: given more than once.")
        fields = dict(form)
        image = await read_file("image", fields.pop("image")) if "image" in fields else None
        try:
            return Order.model_validate(fields).model_copy(update={"image": image})
        except ValidationError as error:
            raise InputError(body_fault(error)) from None


def _admit(order: Order, limits: Limits) -> None:
    if order.budget(limits) > limits.rounds:
        raise InputError(f"rounds: the limit is {limits.rounds} (--max-rounds).")
    check_request(order.prompt, order.strategy, order.budget(limits), order.seed)
    if picture := order.picture:
        admit_pictures([picture], limits)
        check_picture(picture)


def _require_drawable(order: Order, makers: Makers) -> None:
    """The job would refuse too, but later, and with advice for the command line."""
    # The advice comes first, since a long detail is cut.
    refusal = "This service has no {role} (`serve --generator`). {cause}"
    artists_for(
        order.prompt, order.picture, order.strategy, makers.generator, makers.editor, Painter(), refusal
    )
