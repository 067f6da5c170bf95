from sightcheck.server.presence import announced, announced_url


def test_a_service_is_found_only_while_it_runs_though_a_second_comes_and_goes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert announced_url() is None
    with announced("http://127.0.0.1:1234"):
        with announced("http://127.0.0.1:5678"):
            assert announced_url()
        assert announced_url() == "http://127.0.0.1:1234"
    assert announced_url() is None
