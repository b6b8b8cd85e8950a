"""Uses the page as a person does: by the words on its controls."""

from base64 import b64encode

PATIENCE = 180_000  # milliseconds, on a busy machine


class Person:
    def __init__(self, browser, path, offline=True):
        context = browser.new_context(offline=offline, viewport={"width": 1280, "height": 850})
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page = page = context.new_page()
        self.mishaps = []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", self.mishaps.append)
        page.on("request", self._note_request)
        page.goto(path.as_uri())

    def _note_request(self, request):
        if not (request.is_navigation_request() or request.url.startswith(("data:", "blob:"))):
            self.mishaps.append(request.url)

    def wait(self):
        """Until no job is running or due."""
        self.page.wait_for_function(
            "() => document.querySelector('#work').hidden"
            " && ![...document.querySelectorAll('[aria-busy=true]')].some(e => e.checkVisibility())"
        )

    def go_to_start(self):
        self.page.set_viewport_size({"width": 1280, "height": 850})
        if self.page.locator("#start").is_hidden():
            self.button("Open other data").click()

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def control(self, label):
        return self.page.get_by_label(label, exact=True)

    def tick_box(self, name):
        return self.page.get_by_role("checkbox", name=name, exact=True)

    def press(self, name):
        self.button(name).click()
        self.wait()

    def open_cars(self):
        self.page.get_by_role("button", name="What sets the price").click()
        self.wait()

    def open_file(self, path):
        self.go_to_start()
        with self.page.expect_file_chooser() as chooser:
            self.button("Choose a file").click()
        chooser.value.set_files(path)
        self.page.locator("#analysis").wait_for()
        self.wait()

    def drop(self, path, selector):
        dropped = self.page.evaluate_handle(
            """([name, text]) => {
                const transfer = new DataTransfer();
                transfer.items.add(new File([Uint8Array.fromBase64(text)], name));
                return transfer;
            }""",
            [path.name, b64encode(path.read_bytes()).decode()],
        )
        self.page.dispatch_event(selector, "drop", {"dataTransfer": dropped})

    def type_model(self, text):
        self.control("Model").fill(text)
        self.wait()

    def download(self, name, folder):
        with self.page.expect_download() as download:
            self.button(name).click()
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path

    def text(self, selector):
        return self.page.locator(selector).inner_text()

    def table(self, title):
        rows = self.page.get_by_role("group", name=title).locator("tbody tr").all()
        return [row.locator("td").all_text_contents() for row in rows]

    def coefficients(self):
        return {row[0]: float(row[1].replace(",", "")) for row in self.table("Coefficients")}
