"""Both pages in a real browser, and the server as a real process."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import requests
from playwright.sync_api import expect

from openbench.discover import Deployment
from openbench.discover.project import Project
from openbench.discover.web import server
from openbench.discover.web.streaming import stream_folder

MARKUP = "<img src=x onerror='window.ran=1'>"
expect.set_options(timeout=30_000)


class Tab:
    def __init__(self, context, address):
        self.page, self.faults = context.new_page(), []
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.on("request", lambda r: r.url.startswith(address) or self.faults.append(r.url))
        self.page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def click(self, selector):
        self.page.click(selector)
        self.settle()

    def name(self, text):
        self.press("n")
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def text(self, selector):
        return self.page.text_content(selector)


def test_the_whole_labelling_flow(pool, start_page, browser, until):
    process, address = start_page("label", pool.folder)
    context = browser.new_context()
    tab, expected = Tab(context, address), {}
    page = tab.page
    assert page.evaluate("document.getElementById('photo').naturalWidth") == 50

    for _ in range(10):  # a new class, or else the likeliest
        label = pool.truth[file := tab.text("#file")]
        tab.press("1") if label in expected.values() else tab.name(label)
        expected[file] = label
    assert pool.labels() == expected
    expect(page.locator("#counts")).to_have_text("4 classes · 10 of 32 labelled")
    assert page.get_attribute("#line", "d").count("V") == 4
    for thumbnails in ("#candidates img", "#gallery img"):
        expect(page.locator(thumbnails).first).to_have_js_property("naturalWidth", 50)

    doubtful = tab.text("#file")
    tab.press("u")
    wrong = tab.text("#file")
    tab.name(MARKUP)
    expect(page.locator("#gallery b").first).to_have_text(MARKUP)
    page.reload()
    tab.settle()
    tab.press("z")
    assert (tab.text("#file"), pool.labels()) == (wrong, expected)

    # A second tab is at the same image, and answers first.
    tab.click("#gallery [title=Unsure]")
    tab.click("#members button")
    other = Tab(context, address)
    other.click("#gallery [title=Unsure]")
    other.click("#members button")
    other.name("A")
    tab.name("b")
    assert "answered elsewhere" in tab.text("#notice")
    assert (tab.text("#reason"), pool.labels()[doubtful]) == ("Now: a", "a")
    page.keyboard.press("Escape")
    tab.press("k")

    for old, new, button in [("a", "Fox", "Rename"), ("b", "fox", "Merge into Fox")]:
        tab.click(f"#gallery [title={old}]")
        page.fill("#new-name", new)
        tab.click(f"#rename:text-is('{button}')")
        expect(page.locator(f"#gallery [title={old}]")).to_have_count(0)
    assert pool.status()["classes"].keys() == {"Fox", "c", "d"}
    tab.press("z")
    assert pool.status()["classes"].keys() == {"Fox", "b", "c", "d"}

    with Project(pool.folder) as project:  # the strategy has been at work meanwhile
        until(lambda: project.setting("queue_version") >= 10)
    page.evaluate("document.getElementById('audit').value = 3")
    tab.click("#audit")
    for _ in range(3):
        assert tab.text("#reason").startswith("Audit")
        tab.press("1")
    expect(page.locator("#outlook")).to_contain_text("audit of 3 random images: 0")

    (helper,) = [
        c for c in psutil.Process(process.pid).children() if "spawn_main" in str(c.cmdline())
    ]
    process.kill()
    process.wait()
    tab.press("1")
    assert "The server has stopped" in tab.text("#notice")
    assert len(pool.labels()) == 14
    assert (tab.faults, other.faults, page.evaluate("window.ran")) == ([], [], None)
    until(lambda: has_ended(helper))


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_every_acknowledged_answer_survives_a_kill(pool, start_page, cli):
    process, address = start_page("label", pool.folder)
    port, acknowledged = urlsplit(address).port, []
    sockets = psutil.Process(process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    assert "Leave out --port" in pool("label", "--port", port, "--no-browser", status=2).stderr

    def answer(image):
        body = {"image": image, "label": f"class {image}", "new": True, "seen": None}
        with suppress(requests.RequestException), requests.Session() as session:
            session.trust_env = False
            if session.post(f"{address}api/answer", json=body).json()["step"]:
                acknowledged.append(body["label"])
            if len(acknowledged) >= 12:
                process.kill()

    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(answer, range(32)))
    assert process.wait() == -9
    assert 12 <= len(acknowledged) < 32
    assert set(acknowledged) <= set(pool.labels().values())


def test_the_same_class_page(arriving, quick, browser, monkeypatch, until):
    options = {"encoder": "pixels", "g": 0, "budget": 3, **quick}
    asked, addresses, written = [], [], []

    def same(new, earlier):
        asked.append(truth[new.read_bytes()] == truth[earlier.read_bytes()])
        return asked[-1]

    truth = {path.read_bytes(): path.stem[-1] for path in arriving}
    truth |= {path.read_bytes(): path.parent.name[-1] for path in Path().glob("photos/*/*")}
    reference = Deployment.fit("reference", "photos", "sync-al", same=same, **options)
    expected, answers = [reference.assign(path).name for path in arriving], list(asked)
    assert set(answers) == {True, False}

    Deployment.fit("p", "photos", "sync-al", same=same, **options)
    monkeypatch.setattr(server.webbrowser, "open", addresses.append)
    arguments = Path("p"), Path("new"), None, 0, True
    thread = threading.Thread(target=lambda: written.append(stream_folder(*arguments)), daemon=True)
    thread.start()
    tab = Tab(browser, until(lambda: addresses)[0])
    for number in range(len(answers)):
        assert (tab.text("#prompt"), tab.text("#tag")) == ("Same class?", "New image")
        shown = (Path(tab.page.get_attribute(image, "title")) for image in ("#photo", "#other"))
        assert tab.page.evaluate("[...document.images].map(i => i.naturalWidth)") == [50, 50]
        tab.press("y" if same(*shown) else "n")
        if not number:  # as a second tab would
            stale = tab.page.request.post(
                f"{addresses[0]}api/answer", data={"id": 1, "answer": "no"}
            )
            assert stale.status == 409
    assert tab.text("#prompt").startswith("Done")
    thread.join()
    assert [line.split(",")[2] for line in written[0].splitlines()[1:]] == expected
    assert tab.faults == []
