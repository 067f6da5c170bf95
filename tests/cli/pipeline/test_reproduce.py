def test_a_folder_that_dvc_cannot_work_in_is_refused(sightcheck, tmp_path):
    ended = sightcheck("init", "${seed}")
    assert (ended.status, list(tmp_path.iterdir())) == (2, [])
    assert "a path with { or }" in ended.err


def test_a_missing_gpu_is_named_before_any_data_is_built(sightcheck, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    sightcheck("init", ".", "--profile", "gpu")
    ended = sightcheck("run")
    assert (ended.status, ended.stages) == (2, [])
    assert "finds no GPU" in ended.err
