import pytest


@pytest.mark.parametrize(
    ("message", "label"),
    [
        ({"role": "assistant", "name": "Ana"}, "Ana (assistant)"),
        ({"name": "assistant"}, "assistant (user)"),
        ({"name": ":"}, "User"),
        ({}, "Ana"),
    ],
)
def test_a_name_cannot_pose_as_another_speaker(memory, message, label):
    memory.set_user("ana", name="Ana")
    memory.add(message | {"content": "the kettle"}, user="ana")
    assert memory.recall("kettle", user="ana").items[0].text == f"{label}: the kettle"


def test_someone_who_spoke_only_later_is_not_in_the_plan(memory):
    memory.add("kettle", user="ana", at="2024-01-01")
    memory.add({"name": "Zed", "content": "kettle too"}, user="ana", at="2025-01-01")
    assert memory.recall("Zed kettle", user="ana", at="2024-02-01").plan.people == ()
    assert memory.recall("Zed kettle", user="ana").plan.people == ("Zed",)


def test_signals_add_up_to_the_score(memory):
    memory.add(["The kettle is in the shed.", "The kettle leaks, and so does the roof."], user="ana")
    items = memory.recall("Where is the kettle?", user="ana").items
    assert len(items) == 2
    assert [sum(item.signals.values()) for item in items] == pytest.approx([item.score for item in items], abs=0.03)
