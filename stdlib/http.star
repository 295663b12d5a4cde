"""A stand-in HTTP server, with scripted answers and requests that can be checked."""

_engine = _stdlib_http_engine()

def route(pattern, status = 200, headers = {}, body = None, json = None, times = None, delay = None, drop = False):
    """Returns one scripted answer, for serve().

    - pattern: what it answers, as for Go's http.ServeMux: "GET /items/{id}", or "/files/" for any method and all below.
    - status: from 200 to 599.
    - headers: a dict. A list of values sends a header several times.
    - body: text or bytes, sent as they are.
    - json: a value to send as JSON, in place of body.
    - times: how many requests it answers before the next route takes over. None is no limit.
    - delay: how long to wait before answering, in seconds or as "250ms".
    - drop: cut the connection in place of an answer.
    """
    return _engine.route(pattern, status, headers, body, json, times, delay, drop)

def serve(*routes, tls = False):
    """Starts a server on 127.0.0.1 that ends with its case or fixture. It has url, port and requests().

    Each request gets the first route() that fits it and is not used up. A request that gets
    none is answered with 501 and fails the case at its end, even if the client ignores that.
    Any failure of the case lists the last requests.

    - tls: serve HTTPS. The server's ca_file is then the path of the certificate that a client must trust.
    """
    return _engine.serve(routes, tls)

def check_requests(api, expected):
    """Fails the case unless a server's requests were exactly these, in order, each as "GET /items/7".

    A query is compared only where one is written: "GET /items?page=2", or "GET /items?" for
    none. [] says that there was no request.
    """
    _engine.check_requests(api, expected)
