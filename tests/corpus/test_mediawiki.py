import threading
from http.server import HTTPServer

import pytest
from wiki import Handler

from wsd_tui.corpus import mediawiki, wiki_text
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


def harvest(wiki, pages=1, lemma="bank", path="/api.php", contact=""):
    return list(
        mediawiki.harvest(Word(lemma, "n"), "en", mediawiki.Caller(contact), site=wiki.site + path, pages=pages)
    )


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


def test_a_contact_goes_into_the_user_agent(wiki):
    harvest(wiki, contact="ana@example.org")
    assert wiki.requests[0][1]["User-Agent"].endswith(" (ana@example.org)")
    for contact in ("Ana", "a@b.c\r\nCookie: x"):
        with pytest.raises(WsdError, match="is no contact"):
            mediawiki.Caller(contact)


@pytest.mark.parametrize(("contact", "gap"), [("", 6), ("ana@example.org", 0.3)])
def test_wikimedia_is_asked_no_more_often_than_it_allows(wiki, contact, gap):
    caller = mediawiki.Caller(contact)
    for host in ("de.wikipedia.org", "wiki.example", "en.wiktionary.org"):
        caller.wait_turn(f"https://{host}/w/api.php")
    assert (wiki.pauses, caller.was_slowed) == ([0, pytest.approx(gap, abs=0.1)], not contact)


def test_server_errors_are_retried_and_pages_before_a_failure_are_kept(wiki, project):
    search = 200, {}, {"query": {"search": [{"pageid": 1}, {"pageid": 2}]}}
    page = 200, {}, {"query": {"pages": [{"fullurl": "u", "extract": "The bank of this page is open."}]}}
    wiki.script = [search, (500, {}, b""), (200, {}, {"error": {"code": "internal_api_error_X"}}), page, (403, {}, b"")]
    added = project.harvest("bank.n", site=f"{wiki.site}/api.php")
    assert (added.added, "Stopped after 1 page" in added.notes[-1]) == (1, True)


def test_formulas_cut_no_sentence_and_lists_are_no_text():
    math = "\n  \n    \n      \n        x\n        =\n      \n    \n    {\\displaystyle x={\\frac {1}{2}}}\n  \n"
    extract = (
        f"The rate {math} is what a bank pays, or {math}.\nIt is given by\n\n{math}\n\nwhere all is known.\n"
        f"So it is\n\n{math}\n\nBanks know this.\nBank run\n\n== See also ==\nBank of Japan, Ltd.\n=== More ===\n"
        "Bank Inc.\n== Today ==\nBanks lend."
    )
    assert wiki_text.of_extract(extract) == [
        "The rate [formula] is what a bank pays, or [formula].",
        "It is given by [formula] where all is known.",
        "So it is [formula]",
        "Banks know this.",
        "Banks lend.",
    ]
    html = (
        "<p>The rate <span><math><mi>x</mi>\n<annotation>x</annotation></math></span> rose.</p><ul><li>Bank</li></ul>"
    )
    assert wiki_text.of_html(html) == ["The rate [formula] rose."]
