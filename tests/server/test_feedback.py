"""Feedback over REST."""

import pytest
from serving import serving

pytestmark = pytest.mark.sqlite_only


def test_feedback_is_recorded_listed_and_forgotten(memory):
    memory.add({"id": "home", "content": "I live in Faro."}, user="ana")
    body = {"question": "Where do I live?", "right": False, "answer": "Faro", "sources": ["home"]}
    with serving(memory) as server:
        ana = server.client(server.key("ana"))
        given = ana.post("/api/feedback", json=body | {"at": "2024-03-12T09:30:00+01:00"}).json()
        assert given == body | {"id": given["id"], "at": "2024-03-12T09:30:00+01:00"}
        assert ana.post("/api/feedback", json=body | {"right": "no"}).status_code == 422
        assert ana.post("/api/feedback", json=body | {"sources": ["other"]}).status_code == 400
        assert ana.get("/api/feedback").json() == [given]
        assert ana.post("/api/forget", json={"ids": [given["id"]]}).json()["feedback"] == [given["id"]]
        assert ana.get("/api/feedback").json() == []
