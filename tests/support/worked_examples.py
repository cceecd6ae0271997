"""Running the programs and commands of a page of the docs."""

import re
import shlex
import subprocess
import sys

from servers import PROGRAMS, ROOT, real_server


def run_page(page, folder):
    """Checks that each block prints what the page says. Gives the blocks' languages."""
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    with real_server() as server:

        def output_of(*command):
            environment = {"HITSCAN_SERVER": server.address, "PYTHONPATH": ":".join(sys.path)}
            streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            done = subprocess.run(command, env=environment, cwd=folder, check=False, **streams)
            return done.stdout

        for language, text in blocks:
            if language == "python":
                printed = output_of(sys.executable, "-B", "-c", text)
                assert printed.splitlines() == re.findall(r"print.*  # (.*)", text), printed
            for command, printed in re.findall(r"\$ hitscan (.*)\n([^$]*)", text):
                found = output_of(PROGRAMS / "hitscan", *shlex.split(command))
                assert found == printed, found
    return [language for language, _ in blocks]
