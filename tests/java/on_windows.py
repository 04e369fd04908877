"""Run by `scripts/test-platform.sh java-windows`."""

from pathlib import PureWindowsPath


def test_two_class_loaders_on_windows_twice(jar, clients, java, doubler):
    # Windows cannot delete a library that is loaded, so the second finds the first one's link.
    for _ in range(2):
        report = java("-cp", clients, "Server", "together", doubler, jar, clients)
        assert report.split() == ["toured"] * 4


def test_truncated_library_is_replaced_on_windows(client, tmp_path):
    name = PureWindowsPath(client("Start").strip()).name
    (library,) = tmp_path.rglob(name)
    whole = library.read_bytes()
    library.write_bytes(whole[:1000])
    client("Start")
    assert library.read_bytes() == whole


def test_exit_during_a_run_on_windows(client, doubler):
    assert client("Closing", doubler, "chain", "exit", status=7) == "leaving\n"
