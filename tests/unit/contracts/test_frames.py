"""Joining a keyed chat's frames for storage, and splitting them again for a replay."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from paceline_contracts.coach import DONE, ContentFrame, ErrorFrame
from paceline_contracts.messages.frames import Frame, event_data, join_frames, split_frame

TEXTS = st.text(min_size=1) | st.sampled_from(['"', "\\", "\n\n", "\u2028", "👟", "e\u0301"])
EVENTS = st.builds(ContentFrame, content=TEXTS, model=st.sampled_from([None, "acme/large"]))


def frames_of(events, first=0):
    return [
        Frame(index=index, data=event_data(event.to_json()))
        for index, event in enumerate(events, first)
    ]


@settings(derandomize=True)
@given(st.lists(EVENTS | st.just(ErrorFrame(message="Cut."))), st.integers(0, 99))
def test_a_replay_has_the_very_frames_that_were_sent(events, first):
    sent = [*frames_of(events, first), Frame(index=first + len(events), data=DONE, last=True)]

    stored = [Frame.model_validate_json(frame.to_json()) for frame in join_frames(sent)]

    assert [part for frame in stored for part in split_frame(frame)] == sent


def test_a_joined_frame_is_an_ordinary_event_with_all_the_text():
    sent = frames_of([ContentFrame(content=text) for text in ("Run ", "easy", ".")], first=7)

    (joined,) = join_frames(sent)

    assert ContentFrame.model_validate_json(joined.data).content == "Run easy."
    assert (joined.index, joined.last_index, joined.lengths) == (7, 9, [4, 4, 1])


@pytest.mark.parametrize("data", ['{"content":"four"}', '{"content":3}', "{", "[DONE]"])
def test_lengths_that_do_not_fit_make_a_frame_invalid(data):
    with pytest.raises(ValidationError):
        Frame(index=0, data=data, lengths=[1, 2])
