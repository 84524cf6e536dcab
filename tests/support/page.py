"""The installed command, and the page that it serves."""

import shutil
import subprocess
import sysconfig
from contextlib import contextmanager

from playwright.sync_api import expect

HEEDFUL = shutil.which("heedful", path=sysconfig.get_path("scripts"))


@contextmanager
def heedful_ui(db, *options):
    """Yield the address that it prints."""
    command = [HEEDFUL, "--db", str(db), "ui", "--user", "ann", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def cards(page):
    return page.locator(".suggestion:visible")


def told(page, words):
    expect(page.locator("#toast p:visible", has_text=words)).to_be_visible()


def press(within, label):
    """A button, a link, or the summary that unfolds a form."""
    control = within.locator("button:visible, summary:visible, a:visible").filter(has_text=label).first
    control.wait_for()
    control.page.wait_for_load_state()  # Until the scripts have run, a form is sent as it is without them.
    control.click()
