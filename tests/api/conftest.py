import pytest
from django.test import Client

from tracker.models import ApiToken


class Api(Client):
    """Sends JSON bodies."""

    def post(self, path, data=None, **more):
        return super().post(path, data, content_type="application/json", **more)

    def patch(self, path, data="", **more):
        return super().patch(path, data, content_type="application/json", **more)


def api_as(user):
    token = user and ApiToken(user=user, name="Test").issue()
    return Api(headers={"Authorization": f"Bearer {token}"} if token else {})


@pytest.fixture
def api(jeff):
    return api_as(jeff)
