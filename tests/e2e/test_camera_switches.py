"""What an operator sets on a camera outside the configuration file."""


def blind(tmp_path, interval):
    return f"[camera porch]\nsource = v4l2://{tmp_path}/none\nupdate_interval = {interval}\n"


def test_an_interval_is_kept_until_the_configured_one_changes(serve, tmp_path):
    daemon = serve(blind(tmp_path, 100))
    daemon.api("cameras/porch", "PATCH", body={"update_interval": 7})
    daemon.reload(blind(tmp_path, 100))
    daemon.restart()
    assert daemon.camera("porch")["update_interval"] == 7
    for configured in (50, 100):
        daemon.configure(blind(tmp_path, configured))
        daemon.restart()
        assert daemon.camera("porch")["update_interval"] == configured


def test_a_switch_that_cannot_be_stored_is_the_error_until_it_is(serve, visitors):
    daemon = serve(f"[camera porch]\n{visitors}")
    daemon.wait_for_frames("porch", 1)
    obstacle = daemon.token_file.parent / "learned/porch/detection-off"
    obstacle.mkdir(parents=True)
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    daemon.wait_for_camera("porch", lambda porch: "restart would undo" in (porch["error"] or ""))
    obstacle.rmdir()
    daemon.api("cameras/porch", "PATCH", body={"detect": False})
    daemon.wait_for_camera("porch", lambda porch: not porch["error"] and obstacle.is_file())
