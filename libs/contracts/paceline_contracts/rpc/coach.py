"""The requests that coach-stream serves, one for each route that asks a model.

An `AnswerRequest` is accepted or refused at once. The answer then comes as frames on the request's
channel, with a heartbeat, so that either side soon notices if the other has gone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from paceline_contracts import chat, coach, history, readiness, workouts
from paceline_contracts.base import ApiModel
from paceline_contracts.identity import Hash
from paceline_contracts.models import Route
from paceline_contracts.quota import Admission
from paceline_contracts.rpc.endpoint import Empty, Endpoint

Body = TypeVar("Body", bound=ApiModel)


class AnswerRequest(ApiModel, Generic[Body]):
    admission: Admission
    # Random, or the hash of a user and their key: no client's text becomes part of a subject.
    channel: Hash
    keyed: bool = False
    # The client has the start of this answer, so a new one would be of no use to it.
    resuming: bool = False
    # A gateway of the first release cannot replay joined frames, and does not set this.
    reads_joined_frames: bool = False
    body: Body


@dataclass(frozen=True)
class ModelRoute(Generic[Body]):
    route: Route
    path: str
    body: type[Body]

    @cached_property
    def endpoint(self) -> Endpoint[AnswerRequest[Body], Empty]:
        order: Any = AnswerRequest
        return Endpoint("coach-stream", self.route, order[self.body], Empty)


COACH = ModelRoute(Route.COACH, "/api/agent/chat", coach.CoachRequest)
CHAT = ModelRoute(Route.CHAT, "/api/chat", chat.PromptRequest)
CHAT_V2 = ModelRoute(Route.CHAT_V2, "/api/chat/v2", chat.ChatV2Request)
WORKOUT = ModelRoute(Route.WORKOUT, "/api/generate-workout", workouts.WorkoutRequest)
SUGGESTION = ModelRoute(
    Route.SUGGESTION, "/api/workout/smart-suggestion", workouts.SuggestionRequest
)
READINESS = ModelRoute(Route.READINESS, "/api/daily-readiness", readiness.ReadinessRequest)
HISTORY_BATCH = ModelRoute(Route.HISTORY_BATCH, "/api/analyze-history/batch", history.BatchRequest)
HISTORY_CONSOLIDATE = ModelRoute(
    Route.HISTORY_CONSOLIDATE, "/api/analyze-history/consolidate", history.ConsolidationRequest
)
