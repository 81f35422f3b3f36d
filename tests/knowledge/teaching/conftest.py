import pytest


class Teacher:
    """A member at the agent's knowledge, through the API."""

    def __init__(self, member):
        self.member, self.http = member, member.http

    def items(self, what, **query):
        return self.member.get(f"/agents/support/{what}", **query).raise_for_status().json()["items"]

    def post(self, path, **body):
        return self.member.post(f"/agents/support/{path}", body)

    def write(self, question, text, **more):
        response = self.post("answers", questions=[question], text=text, **more)
        assert response.status_code == 201, response.text
        return response.json()["id"]

    def find(self, q):
        return self.items("answers", q=q)[0]["id"]

    def missed(self):
        return [[one["text"] for one in group["wordings"]] for group in self.items("questions")]

    def ids(self, group=0):
        return [one["id"] for one in self.items("questions")[group]["wordings"]]


@pytest.fixture
def teacher(omar):
    return Teacher(omar)
