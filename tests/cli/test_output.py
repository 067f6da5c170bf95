from sightcheck.cli.output import show


def test_a_result_cannot_steer_the_terminal_or_fail_to_print(capsys):
    show("a\x1b[2J\rb\udc80\n\tc", {}, as_json=False)
    assert capsys.readouterr().out == "a[2Jb?\n\tc\n"
