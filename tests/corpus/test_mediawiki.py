import threading
from http.server import HTTPServer

import pytest
from wiki import Handler

from wsd_tui.corpus import mediawiki
from wsd_tui.domain import Passage, Word, WsdError

LAG = (200, {"Retry-After": "7"}, {"error": {"code": "maxlag", "info": "Waiting for db1"}})


@pytest.fixture
def wiki(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.pauses, server.extracts = [], [], [], True
        server.site = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(mediawiki.time, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def harvest(wiki, pages=1, lemma="bank", path="/api.php"):
    return list(mediawiki.harvest(Word(lemma, "n"), "en", site=wiki.site + path, pages=pages))


def test_sentences_keep_their_neighbours_and_page(wiki):
    origin = "https://wiki.example/1"
    assert harvest(wiki) == [
        Passage("Bank 1 is open.", "", "It lends.", origin),
        Passage("It lends.", "Bank 1 is open.", "", origin),
        Passage("It is öld.", "", "", origin),
    ]


@pytest.mark.parametrize(("pages", "expected"), [(3, "123"), (50, "1235")])
def test_search_continues_and_passes_over_deleted_pages(wiki, pages, expected):
    assert {passage.origin[-1] for passage in harvest(wiki, pages)} == set(expected)


def test_a_search_that_repeats_itself_ends(wiki):
    wiki.script = [(200, {}, {"query": {"search": [{"pageid": 1}]}, "continue": {"sroffset": 1}})] * 2
    assert len(harvest(wiki, 50)) == 3


def test_requests_are_polite_and_quote_the_lemma(wiki):
    harvest(wiki, lemma='r&d "intitle:x')
    assert wiki.requests[0][0]["srsearch"] == '"r&d  intitle:x"'
    for query, headers in wiki.requests:
        assert query["maxlag"] == "5"
        assert headers["User-Agent"].startswith("wsd-tui/")
        assert set(headers) == {"Host", "User-Agent", "Accept-Encoding", "Connection"}


@pytest.mark.parametrize("path", ["", "/", "/wiki/Main_Page", "/index.php?title=X"])
def test_the_api_is_found_from_the_address_of_a_page(wiki, path):
    assert len(harvest(wiki, path=path)) == 3


def test_the_default_site_is_the_languages_wikipedia():
    assert mediawiki._addresses(None, "de-AT") == ["https://de.wikipedia.org/w/api.php"]
    for site, language in ((None, "x/y"), ("file:///wiki", "en"), ("http://[", "en")):
        with pytest.raises(WsdError, match="is no"):
            mediawiki._addresses(site, language)


def test_a_busy_site_is_waited_for(wiki):
    wiki.script = [LAG, (429, {}, b""), (503, {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, b"")]
    assert len(harvest(wiki)) == 3
    assert wiki.pauses == [7, 5, 0]


def test_a_site_without_extracts_is_read_from_its_html(wiki):
    wiki.extracts = False
    assert [passage.text for passage in harvest(wiki)] == ["A bank lends.", "Fish & chips."]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ([LAG] * 5, "too busy"),
        ([(429, {"Retry-After": "86400"}, b"")], "too busy"),
        ([(200, {}, {"error": {"code": "readapidenied", "info": "Log in\x1b[2J\n"}})], "readapidenied"),
        ([(200, {}, b"<html>")], "api.php"),
        ([(200, {}, {"query": 3})], "did not answer as MediaWiki"),
        ([(403, {}, b"")], "403"),
        ([(200, {}, b" " * 2000)], "over 1,000 bytes"),
    ],
)
def test_failures_are_one_line(wiki, monkeypatch, script, message):
    monkeypatch.setattr(mediawiki, "MAX_BYTES", 1000)
    wiki.script = list(script)
    with pytest.raises(WsdError, match=message) as error:
        harvest(wiki)
    assert str(error.value).isprintable()
    assert len(wiki.requests) == len(script)


def test_a_redirect_to_another_host_name_is_not_followed(wiki):
    wiki.script = [(302, {"Location": f"http://localhost:{wiki.server_port}/api.php"}, b"")]
    with pytest.raises(WsdError, match="redirects"):
        harvest(wiki)
    assert len(wiki.requests) == 1
