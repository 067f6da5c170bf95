"""A multimodal chat model as the planner. It keeps no state, so one serves many episodes at once."""

import json

from PIL import Image
from pydantic import BaseModel, Field, ValidationError, field_validator

from sightcheck.core.progress import say
from sightcheck.models.conversation import ChatModel, Completion, Message, Schema
from sightcheck.models.json_replies import written_object
from sightcheck.models.opening import THOUGHT_TOKENS, open_planning_model
from sightcheck.models.schemas import NULL, object_of, one_of, one_or_null, text_of
from sightcheck.models.small_models import is_small
from sightcheck.navigation.planners.choices import SCALE, proposal_schema, read_proposal
from sightcheck.navigation.planners.instructions import subgoals_of
from sightcheck.navigation.planners.protocol import TOOLS, Context, Planner, Proposal, Subgoal
from sightcheck.navigation.senses import Task

REPLY_TOKENS, SUBGOAL_TOKENS = 200, 1500
PICTURE_SIZE, SMALL_PICTURE_SIZE = 640, 256
MOST_SUBGOALS, TEXT_CHARACTERS, NAME_CHARACTERS = 20, 200, 40
_TOOL_LINES = "\n".join(f"{tool}: {use}" for tool, use in TOOLS.items())
RULES = f"""You steer a robot through a house. Each turn, propose one tool. A harness checks it, and may \
refuse it: then read `feedback` and follow its `advice`.
{_TOOL_LINES}
Name only ids that the situation lists. A `distance` is metres on foot, a `bearing` is degrees to the left, \
and a `pixel` is [x, y] from 0 to {SCALE}. Explore frontiers until you see what the active subgoal needs, \
then walk to it. While `subgoals_left` is above 0, set `completes` to the active subgoal's id once it is \
done, or `abandons` if it cannot be done. The last subgoal ends by request_stop.
Reply with one JSON object, such as
"""
ACTION = '"action": {"tool": "navigate_to", "target": ID, "evidence": VIEW}'
DECOMPOSE = """Split the route below into subgoals for a robot, in order. A turn joins the walk after it.
text: the subgoal's words from the route.
landmark: the object that it leads to, as a noun. It is null for a room, a doorway or stairs.
doorway: true if it leads out of a room or into one.
room: the room that it leads into, or null.
bearing: the turn that it starts with: 90 left, -90 right, 180 around, 0 straight on, null if none is given.
floors: 1 upstairs, -1 downstairs, else 0.
Reply in JSON alone, as {"subgoals": [...]}, each an object with those six keys.
The route, as a JSON string: """
_NAME = {"anyOf": [text_of(NAME_CHARACTERS), NULL]}
_SUBGOAL = object_of(
    text=text_of(TEXT_CHARACTERS),
    landmark=_NAME,
    doorway={"type": "boolean"},
    room=_NAME,
    bearing=one_or_null([0, 90, -90, 180]),
    floors=one_of([0, 1, -1]),
)
SUBGOALS = object_of(subgoals={"type": "array", "items": _SUBGOAL, "minItems": 1, "maxItems": MOST_SUBGOALS})


class _Step(BaseModel):
    text: str = Field(min_length=1, max_length=TEXT_CHARACTERS)
    landmark: str | None = Field(None, max_length=NAME_CHARACTERS)
    doorway: bool = False
    room: str | None = Field(None, max_length=NAME_CHARACTERS)
    bearing: int | None = Field(None, ge=-180, le=180)
    floors: int = Field(0, ge=-1, le=1)

    @field_validator("landmark", "room")
    @classmethod
    def _plain(cls, name: str | None) -> str | None:
        return (name or "").strip().lower() or None


class _Route(BaseModel):
    subgoals: list[_Step] = Field(min_length=1, max_length=MOST_SUBGOALS)


class ChatPlanner:
    sees = True

    def __init__(self, model: ChatModel, thought_tokens: int = 0) -> None:
        self.identity, self._model, self._thought_tokens = model.identity, model, thought_tokens
        # A small model's reasons and subgoals are noise that takes long to write.
        self._small = is_small(model.identity["name"])
        self._rules = RULES + ("{" if self._small else '{"reason": ONE SENTENCE, ') + ACTION + "}\n"

    def decompose(self, task: Task) -> list[Subgoal]:
        if task.kind == "object" or self._small:
            return subgoals_of(task)
        message = Message("user", [DECOMPOSE + json.dumps(task.text, ensure_ascii=False)])
        try:
            route = _Route.model_validate_json(
                written_object(self._ask(message, SUBGOAL_TOKENS, SUBGOALS).text)
            )
        except ValidationError:
            say("The rules split the instruction, since the planner's reply holds no usable subgoals.")
            return subgoals_of(task)
        return [Subgoal(**step.model_dump(), id=at) for at, step in enumerate(route.subgoals)]

    def propose(self, context: Context) -> Proposal:
        """The text that all turns share comes first, where a prefix cache can reuse it."""
        view: list[str | Image.Image] = []
        if context.picture is not None:
            view = ["The current view:", Image.fromarray(context.picture)]
        situation = f"\nThe situation: {context.situation.model_dump_json(exclude_defaults=True)}"
        schema = proposal_schema(context.situation, reasoned=not self._small)
        return read_proposal(
            self._ask(Message("user", [self._rules, *view, situation]), REPLY_TOKENS, schema)
        )

    def _ask(self, message: Message, tokens: int, schema: Schema) -> Completion:
        return self._model.complete([[message]], self._thought_tokens + tokens, schema)[0]


def open_planner(name: str | None = None, url: str | None = None) -> Planner | None:
    """None stands for the rules."""
    size = SMALL_PICTURE_SIZE if name and is_small(name) else PICTURE_SIZE
    # A robot never sees the same frame twice, so a cache on disk would only grow.
    model = open_planning_model(name, url, picture_size=size, disk_cache=False)
    return ChatPlanner(model, THOUGHT_TOKENS if url else 0) if model else None
