import os
import threading

from livefaces import quiet


def test_only_the_chatter_is_dropped_and_another_threads_lines_get_through(capfd):
    with quiet.native_chatter_dropped(rb"INFO: "):
        os.write(2, b"INFO: chatter\n")
        (other := threading.Thread(target=os.write, args=[2, b"the webhook: dropped 1 event.\n"])).start()
        other.join()
    os.write(2, b"INFO: later\n")
    assert capfd.readouterr().err == "the webhook: dropped 1 event.\nINFO: later\n"


def test_with_no_temporary_folder_nothing_is_dropped(capfd, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setattr("tempfile.tempdir", str(tmp_path / "gone"))
        with quiet.native_chatter_dropped(rb"INFO: "):
            os.write(2, b"INFO: chatter\n")
    assert capfd.readouterr().err == "INFO: chatter\n"
