load("@stdlib//http.star", "check_requests", "route", "serve")

def test_retries_a_busy_server():
    api = serve(route("GET /report", status = 503, times = 1), route("GET /report", body = "done\n"))
    run(["curl", "-s", "--retry", "3", api.url + "/report"], stdout = "done")
    check_requests(api, ["GET /report", "GET /report"])

def exits_with(answer, status):
    api = serve(answer)
    r = run(["curl", "-sS", "--fail", "--max-time", "1", api.url], status = status)
    check_lines(r.stderr, "curl: (%d) {{any}}" % status)

test_status = each({
    "not found": (route("/", status = 404), 22),
    "too slow": (route("/", delay = "1m"), 28),
    "no answer": (route("/", drop = True), 52),
    "half an answer": (route("/", headers = {"Content-Length": "10"}, body = "12345"), 18),
}, exits_with)

def test_sends_nothing_to_a_server_that_it_does_not_trust():
    api = serve(route("GET /", body = "safe\n"), tls = True)
    run(["curl", "-s", api.url], status = 60)
    check_requests(api, [])
    run(["curl", "-s", "--cacert", api.ca_file, api.url], stdout = "safe")
