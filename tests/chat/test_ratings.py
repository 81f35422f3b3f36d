SHIPPING = "How long does shipping take?"


def counts(member):
    figures = member.get("/insights").json()
    return figures["helpful"], figures["unhelpful"], figures["unanswered"]


def test_the_last_rating_counts_and_is_kept_exported_and_erased(database, visto, visitor, maya):
    seq, path = visitor.say(SHIPPING).messages[0]["seq"], f"/conversations/{visitor.conversation}"
    assert visitor.rate(False).choices == ["Talk to a person"]
    [group] = maya.get("/agents/support/questions").json()["items"]
    assert (group["wordings"][0]["text"], group["unhelpful"], counts(maya)) == (SHIPPING, 1, (0, 1, 1))
    assert visitor.rate(True, seq).messages == []
    assert counts(maya) == (1, 0, 0)

    assert visto.visitor("support", token=visitor.token).messages[seq - 1]["helpful"] is True
    exported = maya.get(f"{path}/export").json()["conversations"][0]["messages"][seq - 1]
    assert (exported["helpful"], exported["source"]) == (True, {"title": SHIPPING})
    maya.http.delete(path).raise_for_status()
    assert counts(maya) == (0, 0, 0)


def test_a_person_is_offered_once_and_a_yes_calls_one(visitor, maya):
    seq = visitor.say(SHIPPING).messages[0]["seq"]
    assert [len(visitor.rate(helpful, seq).messages) for helpful in (False, False, True, False)] == [
        1,
        0,
        0,
        0,
    ]
    visitor.say("yes")
    assert maya.get(f"/conversations/{visitor.conversation}").json()["needs_person"]


def test_only_the_agents_messages_can_be_rated(visitor):
    assert visitor.rate(True, 1).error["code"] == "invalid"
    visitor.say(SHIPPING)
    assert [visitor.rate(True, seq).error["code"] for seq in (1, 99, 2**40)] == [
        "invalid",
        "invalid",
        "bad_frame",
    ]


def test_a_temporary_chat_is_not_counted(visto, maya):
    visitor = visto.visitor("support", temporary=True)
    assert visitor.rate(False, visitor.say(SHIPPING).messages[0]["seq"]).messages == []
    assert (counts(maya), maya.get("/insights").json()["conversations"]) == ((0, 0, 0), 0)
