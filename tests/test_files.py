import os
import stat

import pytest

from zentroid.files import drop_folder, scratch_folder

pytestmark = pytest.mark.skipif(os.name != "posix", reason="POSIX modes")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_scratch_is_private_among_temporary_files_and_ordinary_beside_results(tmp_path):
    (tmp_path / "ordinary").mkdir()
    with scratch_folder() as temporary, scratch_folder(tmp_path) as beside:
        assert (mode(temporary), mode(beside)) == (0o700, mode(tmp_path / "ordinary"))
    assert not temporary.exists() and not beside.exists()


def test_other_accounts_can_write_to_a_drop_folder_but_not_list_their_way_to_it(tmp_path):
    with drop_folder(tmp_path) as folder:
        assert (mode(folder.parent), mode(folder)) == (0o711, 0o777)
        (folder / "piece").touch()
    assert not list(tmp_path.iterdir())
