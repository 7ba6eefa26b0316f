"""An erased message leaves nothing in what a model wrote, is writing, or is yet to be shown."""

import pytest
from scenes import by_words, bytes_beside, tree
from scripted import fail
from scripted_llm import add_history, fact, lines, task, usual_reply, with_llm


def assert_gone(memory, store, word):
    records = (memory.facts(user="ana", history=True), tree(memory), memory.profile(user="ana"))
    assert word not in repr(records)
    assert word.encode() not in bytes_beside(store)


@pytest.mark.parametrize("then_fails", [False, True], ids=["in flight", "between retries"])
@pytest.mark.parametrize("during", ["extract", "session", "week", "month", "profile"])
def test_a_message_erased_during_a_call_is_in_no_later_record_or_prompt(store, during, then_fails):
    erased_at = []

    def script(body):
        if not erased_at and task(body) == during and "stamps" in str(lines(body)):
            with by_words(store) as other:
                assert other.forget(user="ana", ids=["h2"]).messages
            erased_at.append(len(server.requests))
            if then_fails:
                return fail(503, headers={"Retry-After": "0.01"})
        return usual_reply(body)

    with with_llm(store, script) as (memory, server):
        add_history(memory)
        assert memory.consolidate().failed == 0
        later = server.requests[erased_at[0] :]
        assert later
        assert not any("stamps" in request.prompt for request in later)
        assert_gone(memory, store, "stamps")


def test_a_user_erased_during_a_call_stays_erased(store):
    def script(body):
        memory.forget(user="ana", everything=True)
        return usual_reply(body)

    with with_llm(store, script) as (memory, server):
        add_history(memory)
        assert memory.consolidate().failed == 0
        assert (len(server.requests), memory.users()) == (1, [])
        assert b"Lisbon" not in bytes_beside(store)


@pytest.mark.parametrize("borrower", ["extract", "session", "profile"])
def test_words_borrowed_from_an_uncited_message_go_with_it(store, borrower):
    def script(body):
        reply = usual_reply(body)
        if task(body) != borrower or "stamps" not in body["messages"][-1]["content"]:
            return reply
        for number, line in lines(body).items():
            if "fossils" in line and "(20" not in line:
                if borrower == "extract":
                    text = "These days, collecting fossils fills Ana's weekends, like stamps."
                    return {"facts": [fact("fossils", number) | {"text": text}]}
                text = f"{line.replace('Ana: ', 'Ana said: ').rstrip('.')}, like stamps."
                return {"sentences": [{"section": "interests", "cites": [number], "text": text}]}
        return reply

    with with_llm(store, script) as (memory, _):
        add_history(memory)
        memory.consolidate()
        assert "like stamps" in repr((memory.facts(user="ana"), tree(memory), memory.profile(user="ana")))
        memory.forget(user="ana", ids=["h2"])
        assert_gone(memory, store, "stamps")
        assert memory.consolidate().failed == 0
        assert_gone(memory, store, "stamps")


def test_the_profiles_of_later_months_are_written_again_too(store):
    with with_llm(store) as (memory, server):
        add_history(memory)
        memory.consolidate()
        start = len(server.requests)
        erasure = memory.forget(user="ana", ids=["h3"])
        assert not any("2024-02" in summary for summary in erasure.summaries)
        assert memory.consolidate().failed == 0
        assert [task(request.body) for request in server.requests[start:] if "fossils" in request.prompt] == ["profile"]
        assert any("fossils" in line.text for line in memory.profile(user="ana").lines if line.section == "identity")
        assert_gone(memory, store, "peanuts")
