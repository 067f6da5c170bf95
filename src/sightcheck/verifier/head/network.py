"""Find what a claim speaks of, weigh what is there against the claim, and point at the error."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sightcheck.core.samples import MAX_PICTURES
from sightcheck.verifier.head import geometry
from sightcheck.verifier.head.encoders import ClaimEncoder, PictureEncoder, mlp

SUBJECT, LANDMARK = 0, 1
ROLES = 4  # the warm-up teaches the first two; the rest are the network's to use
MOST_COUNTED = 10
AGREEMENT_GAIN, COUNT_GAIN = 4, 4
EXCLUDED = -1e4


@dataclass(frozen=True, slots=True)
class Inputs:
    patches: Tensor  # [distinct pictures, patches, width]
    pictures: Tensor  # [questions, most pictures]: rows of `patches`, and -1 past a question's last
    tokens: Tensor  # [all tokens, width]
    lengths: Tensor  # [questions]
    kept: Tensor | None = None  # dropout on the patches' channels


@dataclass(frozen=True, slots=True)
class Reading:
    """What the network makes of each question."""

    log_odds: Tensor  # [questions]
    counts: Tensor  # [questions, 1 + most regions]: logits of the number of regions
    errors: Tensor  # [questions, patches]: logits of where a region lies
    shapes: Tensor  # [questions, patches, 4]: the region that each patch would give
    roles: Tensor  # [questions, roles, patches]: logits that a patch fills a role
    thing_shapes: Tensor  # [questions, patches, 4]: `shapes` before the claim adjusts them
    centres: Tensor  # [patches, 2]
    tallies: Tensor  # [questions, most counted]: what 1, 2, … subjects would add to the log-odds


class HeadNetwork(nn.Module):
    def __init__(self, patch_width: int, token_width: int, width: int, side: int, max_regions: int) -> None:
        super().__init__()
        self.picture = PictureEncoder(patch_width, width, side)
        self.claim = ClaimEncoder(token_width, width, ROLES)
        features, hidden = self.picture.width, 4 * width
        self.order = nn.Parameter(torch.zeros(MAX_PICTURES, features))
        # One network for all roles: "red circle" looks the same as a subject and as a landmark.
        self.query = mlp(width, hidden, features + 1)
        self.said = nn.Sequential(mlp(ROLES * width, hidden, hidden), nn.LayerNorm(hidden))
        self.seen = nn.Linear(ROLES * (features + 1), hidden)
        self.counted = nn.Linear(MOST_COUNTED, hidden)
        self.related = nn.Linear(4, hidden)
        self.weigh = nn.Sequential(nn.LayerNorm(3 * hidden), nn.Linear(3 * hidden, hidden), nn.GELU())
        self.verdict = nn.Linear(hidden, 1)
        self.count = nn.Linear(hidden, 1 + max_regions)
        self.error_query = nn.Linear(hidden, 5 * features + ROLES)

    def forward(self, inputs: Inputs) -> Reading:
        distinct, distinct_shapes = self.picture(inputs.patches, inputs.kept)
        questions, most = inputs.pictures.shape
        rows = inputs.pictures.clamp(min=0).flatten()
        features = distinct.index_select(0, rows).unflatten(0, (questions, most))
        features = (features + self.order[:most, None] if most > 1 else features).flatten(1, 2)
        thing_shapes = distinct_shapes.index_select(0, rows).view(questions, -1, 4)
        absent = (inputs.pictures < 0).repeat_interleave(distinct.shape[1], dim=1)
        centres = geometry.patch_centres(self.picture.side, most)
        corners = geometry.decode(thing_shapes.detach(), centres)

        words = self.claim(inputs.tokens, inputs.lengths)
        query = self.query(words)
        roles = query[..., 1:] @ features.transpose(1, 2) / 2 + query[..., :1] - 3
        roles = roles.masked_fill(absent[:, None], EXCLUDED)

        said, found = self.said(words.flatten(1)), self._evidence(roles, features, corners, centres)
        agreement = said * found
        state = self.weigh(torch.cat([said, found, agreement], dim=-1))

        trust, error_query = self.error_query(state).tensor_split([ROLES], dim=-1)
        changes = features @ error_query.unflatten(-1, (-1, 5)) / features.shape[-1]
        trust = trust + (torch.arange(ROLES) == SUBJECT)
        errors = (trust[:, None] @ roles).squeeze(1) + 8 * changes[..., 0]
        return Reading(
            log_odds=self.verdict(state).squeeze(-1) + agreement.mean(dim=-1) * AGREEMENT_GAIN,
            counts=self.count(state),
            errors=errors.masked_fill(absent, EXCLUDED),
            shapes=thing_shapes + changes[..., 1:] / 4,
            roles=roles,
            thing_shapes=thing_shapes,
            centres=centres,
            tallies=(said @ self.counted.weight).cumsum(dim=-1)
            * (COUNT_GAIN * AGREEMENT_GAIN)
            / said.shape[-1],
        )

    def _evidence(self, roles: Tensor, features: Tensor, corners: Tensor, centres: Tensor) -> Tensor:
        """What fills each role, how many subjects there are, and where the subject lies from the landmark."""
        attention = roles.softmax(dim=-1)
        seen = torch.cat([attention @ features, (roles.amax(dim=-1, keepdim=True) / 2).tanh() * 4], dim=-1)
        subjects = roles[:, SUBJECT]
        peaks, distinct = _distinct_things(subjects.detach(), corners, centres)
        counted = subjects.gather(1, peaks).sigmoid() * distinct
        places = attention.detach() @ geometry.middles(corners)
        apart = places[:, SUBJECT] - places[:, LANDMARK]
        related = torch.cat([(3 * apart).tanh(), (12 * apart).tanh()], dim=-1)
        found: Tensor = (
            self.seen(seen.flatten(1)) + self.counted(COUNT_GAIN * counted) + self.related(2 * related)
        )
        return found


def _distinct_things(scores: Tensor, corners: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
    """The best patch of each thing, best first, and whether there was one left to take."""
    everyone, middles = torch.arange(len(scores)), geometry.middles(corners)
    peaks, distinct = [], []
    for _ in range(MOST_COUNTED):
        best, peak = scores.max(dim=-1)
        box = corners[everyone, peak, None]
        same = (geometry.reach(box, middles) < 1) | (geometry.reach(box, centres) < 1.2)
        scores = scores.masked_fill(same, EXCLUDED).scatter(1, peak[:, None], EXCLUDED)
        peaks.append(peak)
        distinct.append(best > EXCLUDED)
    return torch.stack(peaks, dim=1), torch.stack(distinct, dim=1)
