"""What a chat model may propose in a situation, as a schema, and how its reply becomes a proposal."""

from collections.abc import Sequence

from pydantic import BaseModel, ValidationError

from sightcheck.models.conversation import Completion, Schema
from sightcheck.models.json_replies import written_object
from sightcheck.models.schemas import object_of, one_of, one_or_null, text_of
from sightcheck.navigation.planners.protocol import Proposal, Situation, Target, Tool, UnreadableProposal

SCALE = 1000  # pixels are whole numbers, since a decoder cannot bound the digits of a fraction
REASON_CHARACTERS, QUERY_CHARACTERS = 200, 40
_QUERY = {**text_of(QUERY_CHARACTERS), "minLength": 1}
_PIXEL = {
    "type": "array",
    "items": {"type": "integer", "minimum": 0, "maximum": SCALE},
    "minItems": 2,
    "maxItems": 2,
}


class _Reply(BaseModel):
    reason: str | None = None
    completes: int | None = None
    abandons: int | None = None
    action: Proposal


def proposal_schema(situation: Situation, reasoned: bool) -> Schema:
    """It bars what does not exist. Whether a proposal is wise is for the harness's checks."""
    actions = [object_of(tool=one_of([tool]), **fields) for tool, fields in _calls(situation)]
    ends = [situation.active.id] if situation.active and situation.subgoals_left else []
    return object_of(
        **({"reason": text_of(REASON_CHARACTERS)} if reasoned else {}),
        **dict.fromkeys(("completes", "abandons") if ends else (), one_or_null(ends)),
        action={"anyOf": actions},  # several servers refuse anyOf at the root
    )


def _calls(situation: Situation) -> list[tuple[Tool, dict[str, Schema]]]:
    goals = [target for target in (*situation.objects, *situation.frontiers) if not target.barred]
    objects = [target for target in situation.objects if target.kind == "object"]
    calls: list[tuple[Tool, dict[str, Schema]]] = []
    if goals:
        calls.append(("navigate_to", {"target": one_of(_ids(goals)), "evidence": _views(goals)}))
    beside = one_or_null if situation.kind == "instruction" else one_of  # a route may end beside nothing
    if objects or situation.kind == "instruction":
        calls.append(("request_stop", {"target": beside(_ids(objects)), "evidence": _views(objects)}))
    if objects:
        calls.append(("ground_target", {"target": one_of(_ids(objects))}))
    if situation.unseen_degrees:
        calls.append(("observe_panorama", {}))
    return [
        *calls,
        ("observe", {"target": one_or_null(_ids(objects))}),
        ("ground_target", {"query": _QUERY}),
        ("retrieve_memory", {"query": _QUERY}),
        ("query_depth", {"pixel": _PIXEL}),
        ("backtrack", {"target": one_or_null(_ids([*situation.places, *objects]))}),
    ]


def _ids(targets: Sequence[Target]) -> list[str]:
    return [target.id for target in targets]


def _views(targets: Sequence[Target]) -> Schema:
    views = list(dict.fromkeys(target.view for target in targets if target.view))
    return one_of(views) if views and all(target.view for target in targets) else one_or_null(views)


def read_proposal(completion: Completion) -> Proposal:
    """An id that a server let through is passed on, so that the harness can say what is wrong with it."""
    try:
        reply = _Reply.model_validate_json(written_object(completion.text))
    except ValidationError as error:
        if place := error.errors()[0]["loc"]:
            field = next(name for name in reversed(place) if isinstance(name, str))
            raise UnreadableProposal(f'The reply has no usable "{field}".') from None
        cause = "was cut off" if completion.cut_off else "holds no JSON object"
        raise UnreadableProposal(f"The reply {cause}.") from None
    action = reply.action
    # What a model writes comes back to it as feedback, so its length is bounded even where no schema held.
    texts = {name: getattr(action, name) for name in ("target", "evidence", "query")}
    return Proposal(
        tool=action.tool,
        **{name: text and text[:QUERY_CHARACTERS] for name, text in texts.items()},
        pixel=action.pixel and (action.pixel[0] / SCALE, action.pixel[1] / SCALE),
        completes=reply.completes,
        abandons=reply.abandons,
        reason=(reply.reason or "")[:REASON_CHARACTERS],
    )
