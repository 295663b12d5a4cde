load("@stdlib//http.star", "check_requests", "route", "serve")
load("@stdlib//json.star", "check_json")

def test_prints_the_body():
    api = serve(route("GET /items/{id}", json = {"name": "bolt"}))
    check_json(run(["curl", "-s", api.url + "/items/7"]), {"name": "bolt"})
    check_requests(api, ["GET /items/7"])

def test_encodes_a_query():
    api = serve(route("GET /search"))
    run(["curl", "-sG", "--data-urlencode", "q=nuts & bolts", api.url + "/search"])
    assert_eq(api.requests()[0].query, {"q": "nuts & bolts"})

def test_uploads_a_file_as_it_is():
    api = serve(route("PUT /files/", status = 201))
    write("logo.png", b"\x89PNG\r\n\x00")
    run(["curl", "-sT", "logo.png", api.url + "/files/"])
    check_requests(api, ["PUT /files/logo.png"])
    assert_eq(api.requests()[0].body, read("logo.png"))

def test_keeps_a_password_from_another_host():
    other = serve(route("GET /file"))
    api = serve(route("GET /file", status = 302, headers = {"Location": "http://localhost:%d/file" % other.port}))
    run(["curl", "-sL4", "--user", "ada:secret", api.url + "/file"])
    assert_eq(api.requests()[0].headers["Authorization"], "Basic YWRhOnNlY3JldA==")
    assert_true("Authorization" not in other.requests()[0].headers)
