import os
import subprocess

import pytest


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("HITSCAN_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def pems(tmp_path_factory):
    """A folder with NAME.pem and NAME.key, self-signed, for `localhost` and `caller`."""
    folder = tmp_path_factory.mktemp("pems")
    for name in "localhost", "caller":
        command = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
            f"-subj /CN={name} -keyout {name}.key -out {name}.pem"
        )
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder
