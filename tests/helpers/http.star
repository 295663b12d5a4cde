load("@stdlib//http.star", "check_requests", "route", "serve")
load("//tests/_self.star", "case", "fails", "refuses", "starcheck", "summary")

LOAD = 'load("@stdlib//http.star", "check_requests", "route", "serve")\n'
ANYTHING = route("/", body = "ok")

def curl(*args, **options):
    require("curl")
    return run(["curl", "-sS"] + list(args), **options)

def fails_with(script, *parts):
    require("curl")
    return fails(LOAD + dedent(script), *parts)

def test_the_first_route_that_fits_and_is_left_answers():
    api = serve(
        route("GET /items/{id}", json = {"name": "bolt"}),
        route("POST /items", status = 503, times = 2),
        route("POST /items", status = 201, headers = {"Location": "/items/8", "Set-Cookie": ["a=1", "b=2"]}),
        ANYTHING,
    )
    check_lines(curl("-w", " %{content_type}", api.url + "/items/7"), '{"name":"bolt"} application/json')
    assert_eq([curl("-d", "x", "-w", "%{http_code}", api.url + "/items").stdout for _ in range(3)], ["503", "503", "201"])
    assert_contains(curl("-id", "x", api.url + "/items").stdout, "Location: /items/8\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n")
    check_lines(curl("http://127.0.0.1:%d/items" % api.port), "ok")
    check_requests(api, ["GET /items/7"] + ["POST /items"] * 4 + ["GET /items"])
    assert_eq(glob("*"), [])

def test_a_request_is_recorded_whole():
    api = serve(route("PUT /{name}", body = b"\x00\xff"))
    target = "/caf%C3%A9?q=a+b&tag=1&tag=2&odd=%zz;x"
    out = curl("-XPUT", "-HX-API-Key: k", "-HVia: a", "-HVia: b", "--data-binary", "@-", api.url + target, stdin = b"\xfe\x00")
    assert_eq(out.stdout, b"\x00\xff")
    r = api.requests()[0]
    assert_eq([r.method, r.path, r.target, r.body], ["PUT", "/café", target, b"\xfe\x00"])
    assert_eq(r.query, {"q": "a b", "tag": ["1", "2"], "odd": "%zz;x"})
    assert_eq([r.headers["X-API-Key"], r.headers.get("via"), r.headers.get("Cookie", "no")], ["k", "a, b", "no"])
    assert_true("x-api-key" in r.headers)
    assert_eq(dict(r.headers.items())["Host"], "127.0.0.1:%d" % api.port)
    assert_eq(api.requests(), [r])

def test_headers_are_never_stored_without_their_values():
    fails_with("""
        api = serve(route("/"))
        run(["curl", "-s", api.url])
        golden(api.requests())
    """, "JSON cannot hold a headers")

def test_false_and_empty_json_is_sent():
    api = serve(route("/a", json = False), route("/b", json = []))
    assert_eq(curl(api.url + "/a", api.url + "/b").stdout, "false[]")

def test_a_delay_does_not_hold_up_the_end():
    api = serve(route("/slow", delay = "1h"), route("/soon", delay = "10ms", body = "late"), route("/cut", drop = True))
    curl("-m", "0.3", api.url + "/slow", status = 28)
    check_lines(curl(api.url + "/soon"), "late")
    curl(api.url + "/cut", status = 52)

def test_check_requests_sees_every_difference():
    api = serve(ANYTHING)
    check_requests(api, [])
    curl(api.url + "/a?x=1&y=2", api.url + "/b")
    check_requests(api, ["GET /a", "GET /b?"])
    check_requests(api, ["GET /a?y=2&x=1", "GET /b"])
    assert_fails(lambda: check_requests(api, []), "request 1: got GET /a?x=1&y=2, want none")
    assert_fails(lambda: check_requests(api, ["GET /b", "GET /a"]), "request 1: got GET /a?x=1&y=2, want GET /b")
    assert_fails(lambda: check_requests(api, ["GET /a?x=1", "GET /b"]), "request 1:")
    assert_fails(lambda: check_requests(api, ["GET /a", "PUT /b"]), "request 2: got GET /b, want PUT /b")
    assert_fails(lambda: check_requests(api, ["GET /a", "GET /b", "GET /c"]), "request 3: got none, want GET /c")

def has_no_route(row):
    fails_with("""
        api = serve(route("GET /dir/"), route("GET /once", times = 1), route("GET /items"))
        xfail("x")
        sh("curl -s --path-as-is %s", api.url)
        fail("expected")
    """ % row[0], "t.star:2:", "the server has no route for " + row[1], row[2], "-> no route")

test_a_request_without_a_route_fails_even_under_xfail = each({
    "typo": ["$1/itmes", "GET /itmes", 'the nearest route is "GET /items"'],
    "method": ["-XPUT $1/items", "PUT /items", '"GET /items" has another method'],
    "used up": ["$1/once $1/once", "GET /once", "was used up after 1 request"],
    "last slash": ["-L $1/dir", "GET /dir", '"GET /dir/" would fit but for'],
    "double slash": ["-L $1//items", "GET //items", '"GET /items" would fit but for'],
}, has_no_route)

def test_any_failure_lists_the_last_requests():
    fails_with("""
        api = serve(route("/", status = 202))
        run(["curl", "-s", api.url + "/[1-12]"])
        assert_eq(1, 2)
    """, "requests to http://127.0.0.1:", "(2 earlier)", "GET /3 -> 202", "GET /12 -> 202")

def test_deferred_work_can_use_it_and_is_judged():
    fails_with("""
        defer(lambda: run(["curl", "-s", api.url + "/bye"]))
        api = serve()
    """, "no route for GET /bye", 'route("GET /bye", status = 404)')

def test_rounds_share_the_cases_server_and_can_have_their_own():
    require("curl")
    api = serve(ANYTHING)

    def round():
        own = serve(route("GET /once", times = 1))
        curl("-f", own.url + "/once", api.url)
        check_requests(own, ["GET /once"])

    repeat(round, n = 6, parallel = 3)
    check_requests(api, ["GET /"] * 6)

def test_a_shared_server_serves_all_cases():
    require("curl")
    r = case(LOAD + dedent("""
        def server():
            return serve(route("GET /{n}", body = "hi"), tls = True)

        def asks(n):
            api = fixture(server, shared = True)
            check_lines(run(["curl", "-s", "--cacert", api.ca_file, "%s/%d" % (api.url, n)]), "hi")
            assert_contains([r.path for r in api.requests()], "/%d" % n)
            assert_ne(n, 3)

        test_asks = each({str(n): n for n in range(6)}, asks)
    """), "-j", "3", status = 1)
    check_lines(r, ["GET /3 -> 200", "SUMMARY pass=5 fail=1"], mode = "contains")

def test_a_shared_server_without_a_route_fails_the_run():
    require("curl")
    r = case(LOAD + dedent("""
        def server():
            return serve()

        def test_asks():
            run(["curl", "-s", fixture(server, shared = True).url + "/x"])
    """), status = "nonzero", merge = True)
    check_lines(r, "at the end of the fixture server(): the server has no route for GET /x", mode = "contains")

def test_curl_trusts_only_the_servers_own_authority():
    api, other = serve(ANYTHING, tls = True), serve(tls = True)
    curl(api.url, status = 60)
    curl("--cacert", other.ca_file, api.url, status = 60)
    check_lines(curl("--cacert", api.ca_file, api.url), "ok")
    check_requests(api, ["GET /"])

def test_a_refused_certificate_is_explained():
    fails_with('run(["curl", "-s", serve(tls = True).url])', "a TLS handshake -> failed", "ca_file")

def test_python_trusts_it_under_strict_rules():
    require("python3")
    api = serve(ANYTHING, tls = True)
    check_lines(run(["python3", "-c", dedent("""
        import ssl, sys, urllib.request
        context = ssl.create_default_context(cafile=sys.argv[2])
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        print(urllib.request.urlopen(sys.argv[1], context=context).read().decode())
    """), api.url, api.ca_file]), "ok")

def test_passing_a_limit_is_never_silent():
    upload = dedent("""
        api = serve(route("PUT /big"))
        sh('head -c 68000000 /dev/zero | curl -fsT - "$1/big"', api.url)
        check_requests(api, ["PUT /big"])
    """)
    fails_with(upload + 'xfail("x")\napi.requests()\n', "t.star:6:", "past the limit of 64 MiB")
    r = case(LOAD + upload, merge = True)
    check_lines(r, "t.star:2:{{any}}past the limit of 64 MiB", mode = "contains")
    summary(r, "pass=1 fail=0")

def test_a_route_that_can_never_answer_is_shown_at_its_line():
    fails(LOAD + 'serve(\n    route("GET /a/{id}"),\n    route("GET /a/7"),\n)', "t.star:4:", "can never answer", "times = 1")

def test_the_engine_is_not_listed():
    listing = starcheck("doc").stdout
    assert_contains(listing, "serve")
    assert_true("_stdlib" not in listing)
    check_lines(starcheck("doc", "serve"), "serve(*routes, tls=False)", mode = "contains")

test_refuses = each({
    "method": ['route("GTE /a")', "did you mean GET?"],
    "no slash": ['route("GET v1/a")', 'did you mean "GET /v1/a"?'],
    "query": ['route("GET /a?b=1")', "has a query"],
    "wildcard": ['route("GET /{id")', "is not valid: "],
    "pattern type": ["route(7)", "route: pattern must be a string"],
    "status": ['route("/", status = 100)', "status must be from 200 to 599"],
    "two bodies": ['route("/", body = "a", json = 1)', "json cannot be given with body"],
    "no content": ['route("/", status = 204, body = "a")', "204 allows no body"],
    "drop": ['route("/", drop = True, body = "a")', "drop sends no answer"],
    "times": ['route("/", times = 0)', "route: times must"],
    "delay": ['route("/", delay = "soon")', "route: delay "],
    "json": ['route("/", json = len)', "route: json "],
    "header name": ['route("/", headers = {"A b": "c"})', "not a header's name"],
    "header value": [r'route("/", headers = {"A": "b\r\nC: d"})', "has a line break"],
    "header type": ['route("/", headers = {"Retry-After": 1})', "a string or a list, not int"],
    "list": ['serve([route("/")])', "serve(*routes)"],
    "many routes": ['serve(*[route("/%d" % n) for n in range(1001)])', "limit of 1,000"],
    "ca_file": ["print(serve().ca_file)", "without tls = True"],
    "server": ['check_requests("x", [])', "a server from serve()"],
    "none": ["check_requests(serve(), None)", "expected must be a list"],
    "line": ['check_requests(serve(), ["/a"])', "is not a method and a path"],
}, lambda row: refuses("http.star", row[0], row[1]))
