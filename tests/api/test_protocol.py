import pytest
from django.test import Client


@pytest.mark.parametrize("path", ["", "nothing", "search/", "items/WEB-1/x", "items/%00"])
def test_an_unknown_address_is_a_json_404(api, path):
    reply = api.get(f"/api/{path}")
    assert (reply.status_code, list(reply.json())) == (404, ["error"])


def test_a_post_to_an_unknown_address_is_not_taken_for_forgery():
    assert Client(enforce_csrf_checks=True).post("/api/nothing").status_code == 404


def test_a_wrong_method_names_the_right_ones(api):
    reply = api.put("/api/items/WEB-1")
    assert (reply.status_code, reply["Allow"]) == (405, "DELETE, GET, PATCH")
    assert "PATCH" in reply.json()["error"]


def test_a_session_cookie_counts_for_nothing(client, ada, make_item):
    make_item("Private")
    client.force_login(ada)
    assert client.get("/api/items/WEB-1").status_code == 404
    assert client.delete("/api/items/WEB-1").status_code == 401


@pytest.mark.parametrize("header", ["Bearer wrong", "Bearer", "Token abc", "Bearer é"])
def test_a_bad_token_is_refused_rather_than_taken_for_none(client, header):
    reply = client.get("/api/search", headers={"Authorization": header})
    assert (reply.status_code, reply["WWW-Authenticate"]) == (401, "Bearer")
    assert "token" in reply.json()["error"]


def test_an_oversized_body_is_a_413(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 100
    reply = api.post("/api/items", {"project": "WEB", "title": "x" * 200})
    assert (reply.status_code, list(reply.json())) == (413, ["error"])


@pytest.mark.parametrize("depth", [32, 600])
def test_deeply_nested_json_is_a_400(api, depth):
    reply = api.post("/api/items", f'{{"project": "WEB", "due": {"[" * depth}{"]" * depth}}}')
    assert reply.status_code == 400
    assert reply.json()["error"] == "JSON can be nested at most 32 deep."


def test_the_reference_page_covers_the_openapi_document(client):
    paths = client.get("/api/openapi.json").json()["paths"]
    page = client.get("/api/docs").text
    assert len(paths) == 37
    assert list(paths["/api/search"]["get"]["responses"]) == ["200", "4XX", "503"]
    assert [path for path in paths if f"<code>{path}</code>" not in page] == []
    assert "https://" not in page
    assert ("Reply 202" in page, "Reply 503" in page) == (True, False)
