import gzip

import pytest
import zstandard

IN_USE = {"HX-Request": "true", "Flyswat-In-Use": "true"}
UNPACK = {"gzip": gzip.decompress, "zstd": zstandard.decompress, None: bytes}


@pytest.fixture(autouse=True)
def signed_in(client, jeff, make_item):
    make_item("A private title")
    client.force_login(jeff)


@pytest.mark.parametrize(
    ("offered", "chosen"),
    [
        ("gzip, deflate, br, zstd", "zstd"),
        ("gzip, deflate", "gzip"),
        ("zstd;q=0, gzip;q=0.5", "gzip"),
        ("gzip;q=0.0", None),
        ("br", None),
        ("", None),
    ],
)
def test_a_keystroke_is_compressed_as_the_browser_offers(client, offered, chosen):
    reply = client.get("/?q=private", headers=IN_USE | {"Accept-Encoding": offered})

    assert reply.get("Content-Encoding") == chosen
    assert int(reply["Content-Length"]) == len(reply.content)
    assert b"<mark>private</mark>" in UNPACK[chosen](reply.content)


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}], ids=["page", "its own request"])
def test_what_another_sites_link_can_cause_is_not_compressed(client, headers):
    reply = client.get("/?q=private", headers=headers | {"Accept-Encoding": "gzip, zstd"})

    assert b"<mark>private</mark>" in reply.content
