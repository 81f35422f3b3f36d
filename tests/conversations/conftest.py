import pytest


@pytest.fixture
def find():
    """The ids of the conversations that a member's list shows."""

    def ids(member, **query):
        response = member.get("/conversations", **query)
        assert response.status_code == 200, response.text
        return [item["id"] for item in response.json()["items"]]

    return ids
