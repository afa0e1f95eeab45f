"""A stand-in for a MediaWiki site."""

import json
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlsplit


class Handler(BaseHTTPRequestHandler):
    """A wiki of five pages that gives two hits at a time. Replies in `script` go first."""

    def do_GET(self):
        wiki, address = self.server, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        wiki.requests.append((query, self.headers))
        if address.path != "/api.php":
            status, headers, body = 404, {}, b"no"
        else:
            status, headers, body = wiki.script.pop(0) if wiki.script else (200, {}, self.answer(query))
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def answer(self, query):
        if query["action"] == "parse":
            note = '<sup class="reference"><a>[1]</a></sup>'
            return {"parse": {"text": f"<h2>Top</h2><p>A <b>bank</b>\nlends.{note} Fish &amp; chips.</p>"}}
        if "srsearch" in query:
            start = int(query.get("sroffset", 0))
            more = {"continue": {"sroffset": start + 2, "continue": "-||"}} if start < 3 else {}
            return {"query": {"search": [{"pageid": id} for id in range(1, 6)[start : start + 2]]}, **more}
        id = int(query["pageids"])
        page = {"pageid": id, "fullurl": f"https://wiki.example/{id}", "missing": id == 4}
        if self.server.extracts:
            page["extract"] = f"Bank {id} is open. It lends.\n\n\n== History ==\nIt is öld."
        return {"query": {"pages": [page]}}

    def log_message(self, *arguments):
        pass
